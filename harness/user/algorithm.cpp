#include "harness/user/algorithm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/io/data_file.hpp"
#include "harness/support/text.hpp"
#include "harness/user/definition.hpp"
#include "harness/user/formula.hpp"
#include "harness/user/variant.hpp"

namespace warpsweep::user {
namespace {

class BufferRule {
 public:
  BufferRule(std::string name, const Node& node, const std::vector<std::string>& keys)
      : name_(std::move(name)) {
    node.members(name_ == "out" ? std::vector<std::string>{"type", "shape"}
                                : std::vector<std::string>{"type", "shape", "range"});
    if (const auto type = node.find("type")) type_ = read_type(*type);
    if (type_ == DType::u64) node.at("type").fail("u64 is for scratch buffers only");
    shape_ = read_formulas(node.at("shape"), keys);
    if (const auto range = node.find("range")) {
      range_ = read_formulas(*range, keys);
      if (range_.size() != 2) range->fail("expected the lowest and the highest value");
    }
  }

  /// The keys that its size depends on, innermost side first.
  std::vector<std::string> keys() const {
    std::vector<std::string> all;
    for (const Formula& side : shape_) std::ranges::copy(side.names(), std::inserter(all, all.begin()));
    return all;
  }

  Buffer at(const Scope& scope) const {
    Buffer buffer{name_, type_, {}};
    for (const Formula& side : shape_) {
      buffer.shape.push_back(side.number(scope, 1));
      const std::string key = lower_case(trim(side.text()));
      buffer.axes.push_back(scope.contains(key) ? key : "");
    }
    if (!range_.empty()) range_[1].number(scope, range_[0].number(scope));
    return buffer;
  }

  void fill(const Array& array, const Scope& scope, Random random) const {
    if (range_.empty()) return fill_random(array, random);
    const auto low = static_cast<double>(range_[0].number(scope));
    const double width = static_cast<double>(range_[1].number(scope)) - low;
    with_type(type_, [&]<class T>(T) {
      fill_with(array, [=](Index i) {
        const double share = static_cast<double>(random(i) >> 11) * 0x1p-53;
        return nearest<T>(low + (std::is_integral_v<T> ? std::floor(share * (width + 1)) : share * width));
      });
    });
  }

 private:
  std::string name_;
  DType type_ = DType::f32;
  std::vector<Formula> shape_;
  std::vector<Formula> range_;
};

/// Nothing is known of the terms of an output but how many there can be. Their magnitudes are taken to add up
/// to that of the output, or to that of a usual output where the terms cancel, on both sides of the
/// comparison.
template <class T>
void bound_errors(const Layout& layout, const Expected& expected) {
  const std::span<T> values = expected.values.as<T>();
  const auto outputs = static_cast<double>(values.size());
  double work = layout.flops;
  for (const Buffer& input : layout.inputs) work = std::max(work, static_cast<double>(input.count()));
  double usual = 0;
  for (const T value : values) usual += std::isfinite(value) ? std::abs(value) / outputs : 0;
  Expected on_random_data;
  fill_with(expected.tolerance, [&](Index i) {
    return on_random_data.error_bound<T>(std::max(work / outputs, 16.0),
                                         2 * std::max<double>(std::abs(values[i]), usual));
  });
}

std::vector<Key> read_keys(const std::optional<Node>& node) {
  constexpr Index largest = Index{1} << 40;
  std::vector<Key> keys;
  for (const auto& [name, fallback] : optional_members(node)) {
    if (find_named(keys, lower_case(name)) != nullptr) fallback.fail("this key is repeated");
    keys.push_back({.name = lower_case(name),
                    .fallback = fallback.integer(0, largest),
                    .minimum = 0,
                    .maximum = largest});
  }
  return keys;
}

void describe_data(Algorithm& algorithm, const Node& node) {
  const std::vector<std::string> keys = names_of(algorithm.keys);
  std::vector<BufferRule> inputs;
  std::vector<std::string> taken = keys;
  taken.insert(taken.end(), {"out", "zero"});
  for (const auto& [name, rule] : optional_members(node.at("inputs"))) {
    if (match_name(name, taken)) rule.fail("the name is taken");
    inputs.emplace_back(taken.emplace_back(lower_case(name)), rule, keys);
  }
  const BufferRule output("out", node.at("out"), keys);
  const auto amount = [&](const char* key) {
    const std::optional<Node> given = node.find(key);
    return [formula = given ? std::optional(Formula(*given, keys)) : std::nullopt](const Scope& scope) {
      return formula ? static_cast<double>(formula->number(scope, 0)) : 0;
    };
  };
  algorithm.layout = [=, flops = amount("flops"), bytes = amount("bytes")](const Values& problem) {
    const Scope scope = scope_of(problem);
    Layout layout{
        .inputs = {}, .output = output.at(scope), .flops = flops(scope), .declared_bytes = bytes(scope)};
    for (const BufferRule& input : inputs) layout.inputs.push_back(input.at(scope));
    return layout;
  };
  algorithm.trials = [=](const Values& problem) {
    const auto generate = [=](const std::vector<Array>& arrays, Random random) {
      for (std::size_t i = 0; i < inputs.size(); ++i)
        inputs[i].fill(arrays[i], scope_of(problem), random.stream(static_cast<Index>(i)));
    };
    return std::vector<Trial>{{"random data", false, generate}};
  };

  inputs.insert(inputs.begin(), output);
  std::vector<std::string>& sizes = algorithm.check.sizes;
  for (const BufferRule& buffer : inputs) {
    for (const std::string& key : buffer.keys()) {
      if (std::ranges::count(sizes, key) == 0) sizes.push_back(key);
    }
  }
}

}  // namespace

Algorithm read_algorithm(const Node& node, const Catalog& catalog, const Path& folder) {
  node.members({"name", "problem", "inputs", "out", "flops", "bytes", "reference"});
  Algorithm algorithm;
  algorithm.name = read_name(node);
  if (find_named(catalog, algorithm.name) != nullptr)
    node.at("name").fail("a built-in algorithm has this name; choose another");
  algorithm.keys = read_keys(node.find("problem"));
  describe_data(algorithm, node);

  const Node reference = node.at("reference");
  std::shared_ptr<const DataFile> file;
  if (reference.is_object()) {
    algorithm.reference_kernel = read_reference_kernel(reference, algorithm, folder);
    algorithm.definition = Definition::encode(node.json(), folder,
                                              Definition::digest_in(algorithm.reference_kernel->definition));
  } else {
    file = reference.blame(
        [&, name = reference.text()] { return std::make_shared<DataFile>(folder / name, Content::numbers); });
    algorithm.reference_file = file;
    algorithm.definition = Definition::encode(node.json(), folder, file->digest());
  }
  algorithm.reference = [file, layout_of = algorithm.layout](const Values& problem, const std::vector<Array>&,
                                                             const Expected& expected) {
    const Layout layout = layout_of(problem);
    if (file) file->load(0, layout.output, expected.values.data);
    if (expected.tolerance.count > 0)
      (layout.output.type == DType::f32 ? bound_errors<float> : bound_errors<double>)(layout, expected);
  };
  return algorithm;
}

}  // namespace warpsweep::user
