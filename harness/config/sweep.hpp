#pragma once

#include <map>

#include "harness/config/expression.hpp"
#include "harness/config/overrides.hpp"
#include "harness/config/point.hpp"
#include "harness/config/space.hpp"
#include "harness/io/input.hpp"

namespace warpsweep {

constexpr std::size_t most_points = 1'000'000;

struct VariantSpace {
  const Variant* variant;
  /// Every grid has all of the variant's params, in order.
  Space params;
};

struct Condition {
  Node place;
  Expression expression;
  std::vector<std::string> names = expression.names();
};

/// One entry of a config's "sweeps", checked against the catalog.
struct Sweep {
  /// Where to point if its keys do not fit together.
  Node place;
  const Algorithm* algorithm;
  Space problems = {};
  std::vector<InputFile> files = {};
  std::vector<VariantSpace> variants = {};
  std::vector<Condition> conditions = {};
};

/// The algorithm of that name, in any letter case. Throws InputError.
const Algorithm& find_algorithm(const Catalog& catalog, const std::string& name);

/// Reads sweeps. Files are named relative to `folder`, and each is decoded once however often it is named.
class SweepReader {
 public:
  SweepReader(const Catalog& catalog, Overrides& overrides, Path folder)
      : catalog_(catalog), overrides_(overrides), folder_(std::move(folder)) {}

  Sweep read(const Node& node);

 private:
  void read_problems(Sweep& sweep);
  void read_inputs(Sweep& sweep);
  void read_variants(Sweep& sweep);
  const InputSummary& summary_of(const Path& path);

  const Catalog& catalog_;
  Overrides& overrides_;
  Path folder_;
  std::map<Path, InputSummary> summaries_;
};

}  // namespace warpsweep
