#include "harness/config/sweep.hpp"

#include <algorithm>

#include "harness/config/axis.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {
namespace {

/// One object of names and values, as the config has it.
using Assignments = std::vector<Node::Member>;

/// "problem" and "params" hold one object, or a list of objects whose values go together.
std::vector<Assignments> read_assignments(const std::optional<Node>& node,
                                          const std::vector<std::string>& valid, const char* kind) {
  if (!node) return {Assignments{}};
  std::vector<Assignments> all;
  for (const Node& object : node->items()) all.push_back(object.members(valid, kind));
  return all;
}

/// The command line wins, and then the first of `layers` that has the name.
std::optional<Node> assigned(const std::string& name, Overrides& overrides,
                             std::initializer_list<const Assignments*> layers) {
  if (auto typed = overrides.take(name)) return typed;
  for (const Assignments* layer : layers) {
    if (const Node::Member* member = find_named(*layer, name)) return member->value;
  }
  return std::nullopt;
}

/// "vendor" stands for every vendor_<library>.
std::vector<const Variant*> variants_named(const Algorithm& algorithm, const Node& node) {
  const std::string name = lower_case(trim(node.text()));
  std::vector<const Variant*> found;
  for (const Variant& variant : algorithm.variants) {
    if (variant.name == name || (name == "vendor" && variant.technique == Technique::vendor)) {
      found.push_back(&variant);
    }
  }
  if (found.empty())
    node.fail(unknown_name("variant of " + algorithm.name, name, names_of(algorithm.variants)));
  return found;
}

struct ChosenVariant {
  const Variant* variant;
  /// The params that the config gives this variant alone.
  std::vector<Assignments> own = {{}};
};

std::vector<ChosenVariant> choose_variants(const Algorithm& algorithm, const std::optional<Node>& list) {
  std::vector<ChosenVariant> chosen;
  if (!list) {
    for (const Variant& variant : algorithm.variants) chosen.push_back({&variant});
    return chosen;
  }
  for (const Node& item : list->items()) {
    if (item.is_object()) item.members({"name", "params"});
    const std::optional<Node> own = item.is_object() ? item.find("params") : std::nullopt;
    for (const Variant* variant : variants_named(algorithm, item.is_object() ? item.at("name") : item)) {
      chosen.push_back({variant, read_assignments(own, names_of(variant->params), "param")});
    }
  }
  return chosen;
}

std::vector<std::string> param_names(const std::vector<ChosenVariant>& chosen) {
  std::vector<std::string> names;
  for (const ChosenVariant& each : chosen) {
    for (const Param& param : each.variant->params) {
      if (std::ranges::count(names, param.name) == 0) names.push_back(param.name);
    }
  }
  return names;
}

Condition read_condition(const Node& node, const std::vector<std::string>& known) {
  Expression expression = node.blame([&, text = node.text()] { return Expression(text); });
  for (const std::string& name : expression.names()) {
    if (std::ranges::count(known, name) == 0) node.fail(unknown_name("name", name, known));
  }
  return {node, std::move(expression)};
}

void read_problems(Sweep& sweep, Overrides& overrides) {
  const std::vector<Key>& keys = sweep.algorithm->keys;
  for (const Assignments& given :
       read_assignments(sweep.place.find("problem"), names_of(keys), "problem key")) {
    Grid& grid = sweep.problems.emplace_back();
    for (const Key& key : keys) {
      if (const auto node = assigned(key.name, overrides, {&given})) grid.push_back(read_axis(*node, key));
    }
  }
}

void read_variants(Sweep& sweep, Overrides& overrides) {
  // What the config says must fit the config's own variants, even where the command line picks others.
  const std::vector<ChosenVariant> written = choose_variants(*sweep.algorithm, sweep.place.find("variants"));
  std::vector<ChosenVariant> chosen = written;
  if (const auto typed = overrides.take("variants")) {
    chosen = choose_variants(*sweep.algorithm, typed);
    for (ChosenVariant& each : chosen) {
      const auto same = std::ranges::find(written, each.variant, &ChosenVariant::variant);
      if (same != written.end()) each.own = same->own;
    }
  }
  std::vector<std::string> names = param_names(written);
  const std::vector<Assignments> common = read_assignments(sweep.place.find("params"), names, "param");

  for (const auto& [variant, own] : chosen) {
    if (common.size() * own.size() > most_points) sweep.place.fail("past the limit of a million points");
    Space& space = sweep.variants.emplace_back(VariantSpace{variant, {}}).params;
    for (const Assignments& shared : common) {
      for (const Assignments& mine : own) {
        Grid& grid = space.emplace_back();
        for (const Param& param : variant->params) {
          const auto node = assigned(param.name, overrides, {&mine, &shared});
          grid.push_back(node ? read_axis(*node, param) : Axis{param.name, param.sweep});
        }
      }
    }
  }

  const std::optional<Node> where = sweep.place.find("where");
  if (!where || where->is_empty_list()) return;
  for (const Key& key : sweep.algorithm->keys) names.push_back(key.name);
  for (const Node& item : where->items()) sweep.conditions.push_back(read_condition(item, names));
}

}  // namespace

const Algorithm& find_algorithm(const Catalog& catalog, const std::string& name) {
  if (const Algorithm* algorithm = find_named(catalog, lower_case(trim(name)))) return *algorithm;
  throw InputError(unknown_name("algorithm", name, names_of(catalog)));
}

Sweep read_sweep(const Node& node, const Catalog& catalog, Overrides& overrides, InputReader& inputs) {
  node.members({"algorithm", "variants", "problem", "inputs", "params", "where", "search"});
  const Node name = node.at("algorithm");
  Sweep sweep{node, name.blame([&, text = name.text()] { return &find_algorithm(catalog, text); })};
  read_problems(sweep, overrides);
  sweep.files = inputs.read(*sweep.algorithm, node.find("inputs"), sweep.problems);
  read_variants(sweep, overrides);
  sweep.search = read_search_rules(node, overrides);
  return sweep;
}

}  // namespace warpsweep
