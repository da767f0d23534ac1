#include "harness/user/launches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "harness/support/text.hpp"

namespace warpsweep::user {
namespace {

/// As many as kernels/harness/struct_fields.cuh takes apart.
constexpr std::size_t most_fields = 12;

/// 0.5, "0.5" or "0.5f".
std::optional<double> real_in(const Node& node) {
  if (node.json().is_number_float()) {
    // 1e6 may well be meant for an integer, and an integer also suits a float.
    const double number = node.json().get<double>();
    return number == std::floor(number) && std::abs(number) < 0x1p53 ? std::nullopt : std::optional(number);
  }
  if (!node.json().is_string()) return std::nullopt;
  std::string text(trim(node.text()));
  if (text.ends_with('f')) text.pop_back();
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_real = error == std::errc{} && *end == '\0' &&
                       (text.find('.') != std::string::npos || number != std::floor(number));
  return is_real ? std::optional(number) : std::nullopt;
}

Dim3 sides_at(const std::vector<Formula>& sides, const Scope& scope) {
  const auto side = [&](std::size_t i) { return i < sides.size() ? sides[i].number(scope, 1) : 1; };
  const Dim3 result{side(0), side(1), side(2)};
  skip_unless(
      static_cast<double>(result.x) * static_cast<double>(result.y) * static_cast<double>(result.z) < 0x1p62,
      "a grid or block is past every limit");
  return result;
}

}  // namespace

std::string in_cpp(const Value& value) {
  const std::optional<DType> type = dtype_named(to_string(value));
  return type ? cuda_name(*type) : to_string(value);
}

LaunchRule::LaunchRule(const Node& node, const Vocabulary& names, const Outline& source) {
  node.members({"kernel", "grid", "block", "shared_bytes", "args"});
  grid_ = read_sides(node.at("grid"), names);
  block_ = read_sides(node.at("block"), names);
  if (const auto bytes = node.find("shared_bytes")) shared_bytes_ = noted({*bytes, names.values});
  for (const Node& item : optional_items(node.find("args"))) {
    Passed& passed = arguments_.emplace_back(Passed{{}, item.json().is_array()});
    for (const Node& operand : item.items()) passed.operands.push_back(read_operand(operand, names));
    if (passed.operands.size() > most_fields)
      item.fail(fmt::format("a struct is limited to {} fields", most_fields));
  }
  read_kernel(node, names, source);
}

void LaunchRule::read_kernel(const Node& launch, const Vocabulary& names, const Outline& source) {
  const Node node = launch.at("kernel");
  kernel_ = trim(node.text());
  if (kernel_.starts_with("::")) kernel_.erase(0, 2);
  if (printable(kernel_, 1000) != kernel_ || kernel_.find_first_of("\n;{}#\"") != std::string::npos)
    node.fail("expected a kernel's name, with any template arguments");
  std::string function;
  bool in_arguments = false;
  for (const Token& token : tokenize(kernel_)) {
    in_arguments = in_arguments || token == "<";
    if (!in_arguments && token.is_name()) function = token.text;
    if (in_arguments && std::ranges::count(names.values, token.text) > 0)
      template_values_.emplace(token.text);
    if (token.is_name()) used_.emplace(token.text);
  }

  if (source.may_hide_kernels()) return;
  const auto found = source.kernels().find(function);
  if (found == source.kernels().end()) {
    std::vector<std::string> kernels;
    for (const auto& [name, counts] : source.kernels()) kernels.push_back(name);
    node.fail(unknown_name("__global__ function", function, kernels));
  }
  const auto fits = [&](std::optional<std::size_t> count) { return !count || count == arguments_.size(); };
  if (std::ranges::any_of(found->second, fits)) return;
  launch.find("args").value_or(launch).fail(fmt::format("{} takes {} arguments, but is given {}", function,
                                                        found->second.front().value_or(0),
                                                        arguments_.size()));
}

std::vector<Formula> LaunchRule::read_sides(const Node& node, const Vocabulary& names) {
  std::vector<Formula> sides = read_formulas(node, names.values);
  if (sides.size() > 3) node.fail("expected at most three sides: x, y and z");
  for (const Formula& side : sides) noted(side);
  return sides;
}

LaunchRule::Operand LaunchRule::read_operand(const Node& node, const Vocabulary& names) {
  if (const auto real = real_in(node)) return {.real = *real};
  if (node.json().is_string()) {
    const std::string text = node.text();
    const std::size_t plus = text.find('+');
    const std::string first(trim(text.substr(0, plus)));
    const auto buffer =
        std::ranges::count(names.values, first) > 0 ? std::nullopt : match_name(first, names.buffers);
    if (buffer) {
      used_.insert(*buffer);
      if (plus == std::string::npos) return {*buffer};
      return {*buffer, noted({node, text.substr(plus + 1), names.values, names.buffers})};
    }
  }
  return {"", noted({node, names.values, names.buffers})};
}

Formula LaunchRule::noted(Formula formula) {
  for (const std::string& name : formula.names()) used_.insert(name);
  return formula;
}

Launch LaunchRule::at(const Scope& scope,
                      const std::function<std::string(const std::string&)>& buffer_for) const {
  Edits kernel(kernel_);
  bool in_arguments = false;
  for (const Token& token : tokenize(kernel_)) {
    in_arguments = in_arguments || token == "<";
    const std::string name(token.text);
    if (in_arguments && template_values_.contains(name)) kernel.replace(token, token, in_cpp(scope.at(name)));
  }
  Launch launch{kernel.apply(),
                sides_at(grid_, scope),
                sides_at(block_, scope),
                {},
                shared_bytes_ ? shared_bytes_->number(scope, 0) : 0};

  for (const auto& [operands, is_struct] : arguments_) {
    Fields fields;
    for (const auto& [buffer, formula, real] : operands) {
      if (!buffer.empty()) {
        fields.values.emplace_back(Pointer{buffer_for(buffer), formula ? formula->number(scope, 0) : 0});
      } else if (formula) {
        fields.values.emplace_back(formula->number(scope));
      } else {
        fields.values.emplace_back(real);
      }
    }
    launch.arguments.push_back(
        is_struct ? fields
                  : std::visit([](const auto& value) { return Argument(value); }, fields.values.front()));
  }
  return launch;
}

}  // namespace warpsweep::user
