#include "harness/user/variant.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/support/text.hpp"
#include "harness/user/definition.hpp"
#include "harness/user/differences.hpp"
#include "harness/user/launches.hpp"
#include "harness/user/program.hpp"

namespace warpsweep::user {
namespace {

/// A command line could not tell a param of such a name from the setting.
constexpr std::array settings_names{"backend", "timeout_s", "cache", "seed", "variants"};

/// Leaves out the #line marks, so that copies of a file in other folders agree.
std::string digest_without_paths(std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  std::erase_if(lines, [](const std::string& line) { return line.starts_with("#line "); });
  return digest(join(lines, "\n"));
}

struct ScratchRule {
  std::string name;
  /// That of the output, unless it is given.
  std::optional<DType> type;
  Formula count;
  bool zeroed;
};

/// How a user's variant comes from a point to its plan.
class Recipe {
 public:
  Recipe(const Node& node, const Algorithm& algorithm, const std::vector<Node::Member>& params,
         Program& program)
      : inputs_(names_of(algorithm.inputs())), names_{names_of(algorithm.keys), inputs_} {
    names_.buffers.emplace_back("out");
    for (const auto& [name, place] : params) {
      if (match_name(name, names_.values) || match_name(name, {settings_names.begin(), settings_names.end()}))
        place.fail(fmt::format(
            R"(the name is taken, in some letter case. To make a macro follow a problem key, write "defines": {{"{}": "{}"}})",
            name, lower_case(name)));
      names_.values.push_back(name);
    }
    const std::vector<Node::Member> defines = optional_members(node.find("defines"));
    for (const auto& [name, value] : defines) {
      if (find_named(params, name) != nullptr) value.fail("this is a param already");
      defines_.emplace_back(name, noted({value, names_.values}));
      names_.values.push_back(name);
    }
    for (const Node::Member& member : optional_members(node.find("scratch"))) read_scratch(member);
    if (const auto constants = node.find("constants")) read_constants(*constants, program.outline());
    for (const Node& item : node.at("launches").items()) {
      const LaunchRule& launch = launches_.emplace_back(item, names_, program.outline());
      used_.insert(launch.names_used().begin(), launch.names_used().end());
    }
    if (!used_.contains("out")) {
      node.at("launches")
          .fail(
              R"(no launch is given "out". A kernel that works in place takes "out", with "differences": {"out_starts_as": INPUT})");
    }
    for (const auto* macros : {&params, &defines}) {
      for (const auto& [name, place] : *macros) program.offer_macro(name, used_, place);
    }
    code_ = program.code();
  }

  const std::vector<std::string>& inputs() const { return inputs_; }
  const std::vector<std::string>& values() const { return names_.values; }

  Scope scope(const Values& problem, const Values& params) const {
    Scope scope = scope_of(problem, params);
    for (const auto& [name, formula] : defines_) scope[name] = formula.value(scope);
    return scope;
  }

  Plan plan(const Request& request, const Differences& differences) const {
    const Scope values = scope(request.problem, request.params);
    const auto buffer_for = std::bind_front(&Differences::buffer_for, &differences);
    Plan plan{.user_code = code_(values)};
    differences.prepare(plan, request.layout);
    const Buffer* converted_output = find_named(plan.scratch, plan.converted_output);
    const DType usual_type = (converted_output != nullptr ? *converted_output : request.layout.output).type;
    for (const auto& [name, type, count, zeroed] : scratch_) {
      plan.add_scratch(name, type.value_or(usual_type), count.number(values, 1));
      plan.scratch.back().count();  // Refuses sizes that overflow.
      if (zeroed) plan.steps.emplace_back(Fill{name});
    }
    for (const auto& [symbol, input] : constants_) {
      plan.uploads.emplace_back(CopyToConstant{
          symbol, {differences.converted(input)}, find_named(request.layout.inputs, input)->padded_count()});
    }
    for (const LaunchRule& rule : launches_) {
      Launch launch = rule.at(values, buffer_for);
      launch.tolerated = differences.tolerated();
      plan.steps.emplace_back(std::move(launch));
    }
    return plan;
  }

 private:
  Formula noted(Formula formula) {
    for (const std::string& name : formula.names()) used_.insert(name);
    return formula;
  }

  void read_scratch(const Node::Member& member) {
    const auto& [name, node] = member;
    if (match_name(name, names_.buffers) || std::ranges::count(names_.values, name) > 0)
      node.fail("the name is taken");
    names_.buffers.push_back(name);
    if (!node.is_object()) return scratch_.push_back({name, {}, noted({node, names_.values}), false});
    node.members({"count", "type", "zeroed"});
    const std::optional<Node> type = node.find("type");
    const std::optional<Node> zeroed = node.find("zeroed");
    scratch_.push_back({name, type ? std::optional(read_type(*type)) : std::nullopt,
                        noted({node.at("count"), names_.values}),
                        zeroed && std::get<bool>(zeroed->choice({false, true}))});
  }

  void read_constants(const Node& node, const Outline& source) {
    for (const auto& [symbol, input] : node.named_members()) {
      const std::string name = symbol.substr(symbol.rfind(':') + 1);
      if (symbol.find_first_of(" \n;") != std::string::npos || !source.kernels_may_use(name))
        input.fail(unknown_name("__constant__ variable", symbol, source.constant_variables()));
      constants_.emplace_back(symbol, to_string(input.choice({inputs_.begin(), inputs_.end()})));
    }
  }

  std::vector<std::string> inputs_;
  Vocabulary names_;
  std::set<std::string> used_;
  std::vector<std::pair<std::string, Formula>> defines_;
  std::vector<ScratchRule> scratch_;
  std::vector<std::pair<std::string, std::string>> constants_;
  std::vector<LaunchRule> launches_;
  std::function<UserCode(const Scope&)> code_;
};

std::vector<std::string> kernel_keys() {
  return {"source", "launches", "defines", "scratch", "constants", "includes", "options", "differences"};
}

Variant read_kernels(const Node& node, std::string name, const Algorithm& algorithm, const Path& folder) {
  const std::vector<Node> grids = optional_items(node.find("params"));
  const std::vector<Node::Member> params =
      grids.empty() ? std::vector<Node::Member>{} : optional_members(grids.front());
  for (const Node& grid : grids) {
    for (const Node::Member& param : params) grid.at(lower_case(param.name));
  }
  Program program(node, folder);
  const auto recipe = std::make_shared<const Recipe>(node, algorithm, params, program);
  const Differences differences(node.find("differences"), recipe->inputs(), recipe->values());

  // The params' values are no part of the definition, so that `--resume` keeps its points when a sweep grows.
  Json json = Json::object();
  for (const auto& [key, value] : node.named_members()) {
    if (!same_name(key, "params")) json[key] = value.json();
  }
  for (const Node::Member& param : params) json["params"][param.name] = nullptr;
  Variant variant{
      .name = std::move(name),
      .technique = Technique::user,
      .plan = [=](const Request& request) { return recipe->plan(request, differences); },
      .definition = Definition::encode(json, folder, digest_without_paths(program.outline().text())),
      .differences = differences.in_words(),
      .leeway = differences.leeway(),
      .objection =
          [=](const Values& problem, const Values& values) {
            return differences.objection(recipe->scope(problem, values));
          }};
  for (const Node::Member& param : params) variant.params.push_back({param.name, {}, 0});
  return variant;
}

}  // namespace

bool defines_variant(const Node& node) {
  return node.is_object() && (node.find("source") || node.find("launches"));
}

Variant read_variant(const Node& node, const Algorithm& algorithm, const Path& folder) {
  std::vector<std::string> keys = kernel_keys();
  keys.insert(keys.begin(), {"name", "params"});
  node.members(keys);
  std::string name = read_name(node);
  if (find_named(algorithm.variants, name) != nullptr || name == "vendor")
    node.at("name").fail(
        fmt::format("{} has a variant of this name already; choose another", algorithm.name));
  return read_kernels(node, std::move(name), algorithm, folder);
}

Variant read_reference_kernel(const Node& node, const Algorithm& algorithm, const Path& folder) {
  node.members(kernel_keys());
  if (const auto differences = node.find("differences"))
    differences->members({"out_starts_as", "overwrites", "warn"});
  return read_kernels(node, "reference", algorithm, folder);
}

}  // namespace warpsweep::user
