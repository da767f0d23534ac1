#include "harness/user/differences.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/support/text.hpp"

namespace warpsweep::user {
namespace {

std::string one_of(const Node& node, const std::vector<std::string>& names) {
  return to_string(node.choice({names.begin(), names.end()}));
}

}  // namespace

Differences::Differences(const std::optional<Node>& node, const std::vector<std::string>& inputs,
                         const std::vector<std::string>& values) {
  if (!node) return;
  node->members({"out_starts_as", "overwrites", "types", "tolerance", "warn", "only"});
  if (const auto start = node->find("out_starts_as")) {
    std::vector<std::string> choices = inputs;
    choices.emplace_back("zero");
    out_starts_as_ = one_of(*start, choices);
    words_.push_back("out starts as " + out_starts_as_);
  }
  for (const Node& item : optional_items(node->find("overwrites"))) {
    if (const auto [input, is_new] = overwritten_.insert(one_of(item, inputs)); is_new)
      words_.push_back("overwrites " + *input);
  }
  if (const auto types = node->find("types")) read_types(*types, inputs);
  if (const auto tolerance = node->find("tolerance")) read_tolerance(*tolerance);
  for (const Node& item : optional_items(node->find("warn"))) {
    const std::string name = one_of(item, {diagnosis_names.begin(), diagnosis_names.end()});
    tolerated_.add(
        static_cast<Diagnosis>(std::ranges::find(diagnosis_names, name) - diagnosis_names.begin()));
    words_.push_back(name + " is only a warning");
  }
  for (const Node& item : optional_items(node->find("only")))
    words_.push_back("only for " + only_.emplace_back(item, values).text());
}

void Differences::read_types(const Node& node, std::vector<std::string> buffers) {
  buffers.emplace_back("out");
  for (const auto& [name, value] : node.members(buffers, "buffer")) {
    const DType type = types_[name] = read_type(value);
    if (name != "out") leeway_.input_types[name] = type;
    words_.push_back(fmt::format("{} as {}", name, to_string(type)));
  }
}

void Differences::read_tolerance(const Node& node) {
  if (node.is_object()) {
    for (const auto& [name, value] : node.members({"absolute", "relative"}))
      (name == "absolute" ? leeway_.absolute : leeway_.relative) = value.positive_number();
  } else {
    leeway_.absolute = node.positive_number();
  }
  if (leeway_.absolute > 0) words_.push_back(fmt::format("tolerance {}", leeway_.absolute));
  if (leeway_.relative > 0) words_.push_back(fmt::format("relative tolerance {}", leeway_.relative));
}

std::string Differences::objection(const Scope& scope) const {
  for (const Formula& condition : only_) {
    if (condition.number(scope) == 0) return "it is meant only for " + condition.text();
  }
  return "";
}

std::string Differences::converted(const std::string& name) const {
  return types_.contains(name) ? fmt::format("{} as {}", name, to_string(types_.at(name))) : name;
}

std::string Differences::buffer_for(const std::string& name) const {
  return converted(name) + (overwritten_.contains(name) ? " (a copy)" : "");
}

void Differences::prepare(Plan& plan, const Layout& layout) const {
  const auto add_stand_in = [&](Buffer buffer, const std::string& name) {
    if (types_.contains(buffer.name)) buffer.type = types_.at(buffer.name);
    buffer.name = name;
    plan.scratch.push_back(std::move(buffer));
  };
  for (const Buffer& input : layout.inputs) {
    if (types_.contains(input.name)) {
      add_stand_in(input, converted(input.name));
      plan.uploads.emplace_back(Copy{input.name, converted(input.name)});
    }
    if (overwritten_.contains(input.name)) {
      add_stand_in(input, buffer_for(input.name));
      plan.restores.push_back({converted(input.name), buffer_for(input.name)});
    }
  }
  if (types_.contains("out")) add_stand_in(layout.output, plan.converted_output = converted("out"));
  if (out_starts_as_ == "zero") {
    plan.steps.emplace_back(Fill{converted("out")});
  } else if (!out_starts_as_.empty()) {
    plan.restores.push_back({converted(out_starts_as_), converted("out")});
  }
}

}  // namespace warpsweep::user
