#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/catalog/data.hpp"
#include "harness/catalog/device.hpp"
#include "harness/catalog/expected.hpp"
#include "harness/catalog/plan.hpp"
#include "harness/support/errors.hpp"

namespace warpsweep {

class DataFile;

/// One key of a problem.
struct Key {
  std::string name;
  /// The default, unless the key `follows` another.
  Value fallback;
  /// The values that it may take. Without any, it is an integer from `minimum` to `maximum`.
  std::vector<Value> choices = {};
  std::string follows = {};
  Index minimum = 1;
  Index maximum = Index{1} << 40;
};

/// A key whose default is the first of its choices.
inline Key choice(std::string name, std::vector<Value> choices) {
  return {std::move(name), choices.front(), choices};
}

/// The buffers and the work of one problem. Rates are derived from these.
struct Layout {
  std::vector<Buffer> inputs;
  Buffer output;
  /// The floating-point operations that the problem needs.
  double flops = 0;
  /// The operations of its slowest variant, where those are far more. The cpu backend sizes a problem up by
  /// it.
  double naive_operations = 0;
  /// The bytes that rates count, where those are not bytes().
  double declared_bytes = 0;

  /// The least traffic: each input read once.
  double bytes_read() const;
  double bytes() const { return bytes_read() + static_cast<double>(output.bytes()); }
};

/// One set of inputs that every point must get right.
struct Trial {
  std::string name;
  /// Whether the output must equal the reference exactly, though it may be made of floats.
  bool exact = false;
  std::function<void(const std::vector<Array>& inputs, Random)> generate;

  /// Whether an output of that type gets error bounds.
  bool is_bounded(DType output) const { return is_float(output) && !exact; }
};

/// Every input from fill_random().
Trial random_trial();
/// Every input from fill_small_integers(), and no tolerance.
Trial small_integer_trial();

enum class Technique { naive, shared, constant, coarsened, privatized, tuned, vendor, user };

std::string to_string(Technique technique);

/// A variant's param and its default sweep. The first value is the usual one. Values are positive integers;
/// a sweep that lists "auto" lets the plan choose.
struct Param {
  std::string name;
  std::vector<Value> sweep;
  /// A user's param may be 0, as a padding or a switch.
  Index minimum = 1;
};

/// All that a plan may depend on.
struct Request {
  const Values& problem;
  const Layout& layout;
  const Values& params;
  const Device& device;
};

/// A pure function. It throws Skip, usually through skip_unless(), where the variant does not apply.
using Planner = std::function<Plan(const Request&)>;

/// How a problem's data and bounds bend to a user's kernel.
struct Leeway {
  /// The inputs that the kernel takes in another type. Generated data is made to fit that type.
  std::map<std::string, DType> input_types = {};
  /// Added to each output's bound: this much, and this share of its value.
  double absolute = 0;
  double relative = 0;

  bool has_tolerance() const { return absolute > 0 || relative > 0; }
  auto operator<=>(const Leeway&) const = default;
};

struct Variant {
  std::string name;
  Technique technique = Technique::naive;
  /// The rung below this one, if any.
  std::string builds_on = {};
  std::string summary = {};
  std::vector<Param> params = {};
  Planner plan;
  /// By how much integer outputs may be off. Only a vendor call that rounds differently may declare this.
  int allowance = 0;

  // The rest is for a variant that a config defines.
  /// JSON from which a worker makes the same variant. It changes with any of its source files.
  std::string definition = {};
  /// How it declares that it differs from ours, in words.
  std::vector<std::string> differences = {};
  Leeway leeway = {};
  /// Why it is not meant for a point, or else nothing.
  std::function<std::string(const Values& problem, const Values& params)> objection = {};
};

/// A baseline that calls `function` in the module of `library`.
Variant vendor_variant(std::string name, std::string library, std::string function, std::string summary,
                       int allowance = 0);

/// What `check` runs.
struct CheckList {
  /// The keys that size a tile's x, y and z.
  std::vector<std::string> sizes;
  /// Values for the other keys. Each case runs at awkward sizes, unless it gives its own.
  std::vector<Values> cases;
};

struct Algorithm {
  std::string name;
  std::string summary;
  std::vector<Key> keys;
  /// Throws InputError where the keys do not fit together.
  std::function<Layout(const Values& problem)> layout;
  /// The first trial is the one that is timed, and the one whose inputs files replace.
  std::function<std::vector<Trial>(const Values& problem)> trials;
  /// Fills in `expected`, in double or exact integers.
  std::function<void(const Values& problem, const std::vector<Array>& inputs, const Expected& expected)>
      reference;
  CheckList check;
  /// In the order of the ladder.
  std::vector<Variant> variants = {};

  // The rest is for an algorithm that a config defines.
  /// As for a variant.
  std::string definition = {};
  /// Runs first, and then `reference` finds its output in `expected.values`.
  std::optional<Variant> reference_kernel = {};
  /// The file that holds the right output for the input files.
  std::shared_ptr<const DataFile> reference_file = {};

  /// Whether `reference` does the algorithm's work, so that its time means something.
  bool has_cpu_reference() const { return definition.empty(); }

  /// Throws std::logic_error if the name is taken, or `builds_on` names no earlier variant.
  void add(Variant variant);

  /// Those of the default problem. Their names and axes are the same in every problem.
  std::vector<Buffer> inputs() const { return layout(complete({})).inputs; }

  /// Every key in order, from `given` or else its default.
  Values complete(const Values& given) const;
};

using Catalog = std::vector<Algorithm>;

}  // namespace warpsweep
