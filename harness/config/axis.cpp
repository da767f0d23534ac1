#include "harness/config/axis.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/config/sweep.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {
namespace {

// Three params multiply into a block's size, and that must not overflow.
constexpr Index largest_param = Index{1} << 20;

void append_range(const Node& range, Index minimum, Index maximum, std::vector<Value>& values) {
  range.members({"from", "to", "step", "times"});
  const Index from = range.at("from").integer(minimum, maximum);
  const Index to = range.at("to").integer(from, maximum);
  const std::optional<Node> step = range.find("step");
  const std::optional<Node> times = range.find("times");
  if (step && times) range.fail(R"(a range takes "step" or "times", not both)");
  if (times && from < 1) range.fail(R"(a range with "times" must start at 1 or more)");
  const Index stride = times ? 0 : step ? step->integer(1, maximum) : 1;
  const Index factor = times ? times->integer(2, largest_param) : 1;
  for (Index value = from; value <= to; value = value * factor + stride) {
    if (values.size() >= most_points) range.fail("past the limit of a million points");
    values.emplace_back(value);
  }
}

Axis read_integers(const Node& node, const std::string& name, Index minimum, Index maximum,
                   bool may_be_auto) {
  Axis axis{name, {}};
  for (const Node& item : node.items()) {
    if (item.is_object()) {
      append_range(item, minimum, maximum, axis.values);
    } else if (may_be_auto && item.json().is_string() && lower_case(trim(item.text())) == "auto") {
      axis.values.emplace_back("auto");
    } else {
      axis.values.emplace_back(item.integer(minimum, maximum));
    }
  }
  return axis;
}

}  // namespace

Axis read_axis(const Node& node, const Key& key) {
  if (key.choices.empty()) return read_integers(node, key.name, key.minimum, key.maximum, false);
  Axis axis{key.name, {}};
  for (const Node& item : node.items()) axis.values.push_back(item.choice(key.choices));
  return axis;
}

Axis read_axis(const Node& node, const Param& param) {
  return read_integers(node, param.name, param.minimum, largest_param,
                       std::ranges::count(param.sweep, Value("auto")) > 0);
}

}  // namespace warpsweep
