#include "harness/config/sweep.hpp"

#include <fmt/format.h>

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

/// Makes a file's shape the value of its keys in every grid.
void take_sizes(Space& problems, const std::vector<Key>& keys, const Buffer& input,
                const std::vector<Index>& shape) {
  if (shape.size() != input.axes.size()) {
    throw InputError(fmt::format("the file has {} dimensions, but \"{}\" has {}", shape.size(), input.name,
                                 input.axes.size()));
  }
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::string& name = input.axes[i];
    if (const Index limit = find_named(keys, name)->maximum; shape[i] > limit) {
      throw InputError(fmt::format("the file's {} is {}, past the limit of {}", name, shape[i], limit));
    }
    const std::vector<Value> side{shape[i]};
    for (Grid& grid : problems) {
      const Axis* given = find_named(grid, name);
      if (given == nullptr) {
        grid.push_back({name, side});
      } else if (given->values != side) {
        throw InputError(fmt::format("the file sets {}={}, which the problem contradicts", name, shape[i]));
      }
    }
  }
}

}  // namespace

const Algorithm& find_algorithm(const Catalog& catalog, const std::string& name) {
  if (const Algorithm* algorithm = find_named(catalog, lower_case(trim(name)))) return *algorithm;
  throw InputError(unknown_name("algorithm", name, names_of(catalog)));
}

Sweep SweepReader::read(const Node& node) {
  node.members({"algorithm", "variants", "problem", "inputs", "params", "where"});
  const Node name = node.at("algorithm");
  Sweep sweep{node, name.blame([&, text = name.text()] { return &find_algorithm(catalog_, text); })};
  read_problems(sweep);
  read_inputs(sweep);
  read_variants(sweep);
  return sweep;
}

void SweepReader::read_problems(Sweep& sweep) {
  const std::vector<Key>& keys = sweep.algorithm->keys;
  for (const Assignments& given :
       read_assignments(sweep.place.find("problem"), names_of(keys), "problem key")) {
    Grid& grid = sweep.problems.emplace_back();
    for (const Key& key : keys) {
      if (const auto node = assigned(key.name, overrides_, {&given})) grid.push_back(read_axis(*node, key));
    }
  }
}

void SweepReader::read_inputs(Sweep& sweep) {
  const Algorithm& algorithm = *sweep.algorithm;
  const std::vector<Buffer> inputs = algorithm.layout(algorithm.complete({})).inputs;
  const std::optional<Node> object = sweep.place.find("inputs");
  const Assignments given = object ? object->members(names_of(inputs), "input") : Assignments{};
  for (const Buffer& input : inputs) {
    const std::optional<Node> typed = overrides_.take(input.name, false);
    const Node::Member* written = find_named(given, input.name);
    if (!typed && written == nullptr) continue;
    const Node& node = typed ? *typed : written->value;
    const std::string name = node.text();
    const Path path = typed ? Path(name) : folder_ / name;
    node.blame([&] {
      const InputSummary& summary = summary_of(path);
      take_sizes(sweep.problems, algorithm.keys, input, summary.shape);
      sweep.files.push_back({input.name, name, absolute(path), summary.digest});
    });
  }
}

void SweepReader::read_variants(Sweep& sweep) {
  // What the config says must fit the config's own variants, even where the command line picks others.
  const std::vector<ChosenVariant> written = choose_variants(*sweep.algorithm, sweep.place.find("variants"));
  std::vector<ChosenVariant> chosen = written;
  if (const auto typed = overrides_.take("variants")) {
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
          const auto node = assigned(param.name, overrides_, {&mine, &shared});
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

const InputSummary& SweepReader::summary_of(const Path& path) {
  if (!summaries_.contains(path)) summaries_[path] = summarize_input(path);
  return summaries_[path];
}

}  // namespace warpsweep
