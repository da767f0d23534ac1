#include "harness/user/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/support/text.hpp"
#include "harness/user/tokens.hpp"

namespace warpsweep::user {

Scope scope_of(const Values& problem, const Values& params) {
  Scope scope;
  for (const Values* values : {&problem, &params}) {
    for (const auto& [name, value] : *values) scope[name] = value;
  }
  return scope;
}

std::optional<std::string> match_name(const std::string& name, const std::vector<std::string>& names) {
  if (std::ranges::count(names, name) > 0) return name;
  const auto found = std::ranges::find(names, lower_case(name), lower_case);
  return found != names.end() ? std::optional(*found) : std::nullopt;
}

Formula::Formula(const Node& node, const std::vector<std::string>& known,
                 const std::vector<std::string>& others)
    : Formula(node, node.json().is_number() || node.json().is_boolean() ? node.json().dump() : node.text(),
              known, others) {}

Formula::Formula(const Node& node, std::string text, const std::vector<std::string>& known,
                 const std::vector<std::string>& others)
    : place_(node),
      text_(std::move(text)),
      expression_(node.blame([&] { return Expression(text_, Expression::Names::as_written); })) {
  for (const std::string& name : expression_.names()) {
    if (const auto match = match_name(name, known)) {
      declared_[name] = *match;
      continue;
    }
    if (match_name(name, others))
      node.fail(fmt::format(R"("{0}" is a buffer, so only "{0}" or "{0} + OFFSET" can be passed)", name));
    std::vector<std::string> valid = others;
    valid.insert(valid.end(), known.begin(), known.end());
    node.fail(unknown_name("name", name, valid));
  }
}

std::vector<std::string> Formula::names() const {
  std::vector<std::string> names;
  names.reserve(declared_.size());
  for (const auto& [written, declared] : declared_) names.push_back(declared);
  return names;
}

Value Formula::value(const Scope& scope) const {
  try {
    return expression_.evaluate([&](const std::string& name) { return scope.at(declared_.at(name)); });
  } catch (const InputError& error) {
    fail(error.what());
  }
}

void Formula::fail(const std::string& message) const {
  place_.fail(fmt::format("\"{}\": {}", printable(text_), message));
}

Index Formula::number(const Scope& scope, Index minimum) const {
  const Value found = value(scope);
  if (std::holds_alternative<std::string>(found)) fail("this is text, and a number is needed");
  const Index result =
      std::holds_alternative<bool>(found) ? Index{std::get<bool>(found)} : std::get<Index>(found);
  if (result < minimum) fail(fmt::format("this is {}, and must be at least {}", result, minimum));
  return result;
}

std::vector<Formula> read_formulas(const Node& list, const std::vector<std::string>& known) {
  std::vector<Formula> formulas;
  for (const Node& item : list.items()) formulas.emplace_back(item, known);
  return formulas;
}

std::vector<Node> optional_items(const std::optional<Node>& list) {
  return !list || list->is_empty_list() ? std::vector<Node>{} : list->items();
}

std::vector<Node::Member> optional_members(const std::optional<Node>& object) {
  if (!object) return {};
  std::vector<Node::Member> members = object->named_members();
  for (const Node::Member& member : members) {
    if (!is_identifier(member.name))
      member.value.fail("a name is made of letters, digits and _, and starts with no digit");
    if (find_named(members, member.name) != &member) member.value.fail("this key is repeated");
  }
  return members;
}

DType read_type(const Node& node) {
  std::vector<Value> choices;
  for (const DType type :
       {DType::f32, DType::f64, DType::i32, DType::u32, DType::u16, DType::u8, DType::u64}) {
    if (node.text() == cuda_name(type)) return type;
    choices.emplace_back(to_string(type));
  }
  return dtype_of({{"dtype", node.choice(choices)}});
}

}  // namespace warpsweep::user
