#include "harness/user/program.hpp"

#include <fmt/core.h>

#include "harness/support/installation.hpp"
#include "harness/support/text.hpp"
#include "harness/user/adapt.hpp"
#include "harness/user/flatten.hpp"
#include "harness/user/launches.hpp"

namespace warpsweep::user {

Program::Program(const Node& variant, const Path& folder) : text_(read_text(variant, folder)) {}

std::string Program::read_text(const Node& variant, const Path& folder) {
  std::vector<Path> folders;
  const auto add_folder = [&](const Node& place, std::string_view name) {
    if (std::error_code error; !is_directory(folders.emplace_back(folder / name), error))
      place.fail(folders.back().string() + " is no folder");
  };
  for (const Node& item : optional_items(variant.find("includes"))) add_folder(item, item.text());
  for (const Node& item : optional_items(variant.find("options"))) {
    const std::string option(trim(item.text()));
    if (!option.starts_with('-') || option.size() < 3 || option.find('\n') != std::string::npos)
      item.fail(R"(expected one option with its value, such as "-DDEBUG=1" or "--maxrregcount=32")");
    const std::string value(trim(option.substr(2)));
    if (option.starts_with("-I")) {
      add_folder(item, value);
    } else if (option.starts_with("-D")) {
      const std::size_t equals = value.find('=');
      fixed_macros_[value.substr(0, equals)] = equals == std::string::npos ? "1" : value.substr(equals + 1);
    } else if (std::ranges::any_of(std::array{"-include", "--include", "--pre-include", "-isystem",
                                              "--system-include", "--define-macro"},
                                   [&](const char* start) { return option.starts_with(start); })) {
      item.fail("write this as -I or -D, or as an #include, so that both backends and the cache know of it");
    } else if (!option.starts_with("-O") && !option.starts_with("-std") && !option.starts_with("--std") &&
               !option.starts_with("-arch")) {
      options_.push_back(option);
    }
  }
  folders.push_back(installation::kernels());
  const Node source = variant.at("source");
  return source.blame([&, name = source.text()] { return flatten(folder / name, folders); });
}

void Program::offer_macro(const std::string& name, const std::set<std::string>& used_by_config,
                          const Node& place) {
  if (fixed_macros_.contains(name)) place.fail(name + " is also set by -D in \"options\"");
  const bool is_template_parameter = outline_.is_template_parameter(name);
  if (outline_.is_given_a_number(name) && !is_template_parameter)
    place.fail(fmt::format(
        "the source gives {} a value that cannot be replaced; make that a #define or a const of its own",
        name));
  const bool is_used =
      outline_.kernels_may_use(name) && !is_template_parameter && !outline_.is_variable(name);
  const bool is_set = outline_.settings().contains(name);
  if (is_used || outline_.is_constant(name) || (is_set && !is_template_parameter)) macros_.push_back(name);
  // Without a value of its own, the file needs ours even for code that does not run.
  if (is_used && (!is_set || outline_.is_reached(name, used_by_config))) return;

  std::vector<std::string> sizes;
  for (const auto& [size, places] : outline_.settings()) {
    if (outline_.is_reached(size, used_by_config)) sizes.push_back(size);
  }
  if (const auto twin = match_name(name, sizes); twin && !is_template_parameter)
    place.fail(fmt::format("the source spells it {}, and would keep its own value", *twin));
  if (used_by_config.contains(name)) return;
  std::string message =
      fmt::format("neither a kernel nor a launch uses {}, so all its values would run the same code", name);
  if (is_template_parameter) {
    message += fmt::format(R"(; pass it in the kernel's name, as in "kernel<{}>")", name);
  } else if (!is_set && !sizes.empty()) {
    message += ": " + unknown_name("macro", name, sizes);
  }
  place.fail(message);
}

std::function<UserCode(const Scope&)> Program::code() const {
  std::vector<std::string> replaced = macros_;
  std::string fixed = "#line 1 \"the config's macros\"\n";
  for (const auto& [name, value] : fixed_macros_) {
    replaced.push_back(name);
    fixed += fmt::format("#define {} {}\n", macro_for(outline_, name), value);
  }
  const auto program = std::make_shared<ProgramText>(adapt(outline_, replaced));
  program->options = options_;
  struct Macro {
    std::string name;
    std::string in_copy;
    bool is_switch;
  };
  std::vector<Macro> macros;
  macros.reserve(macros_.size());
  for (const std::string& name : macros_)
    macros.push_back(
        {name, macro_for(outline_, name), outline_.is_switch(name) && !outline_.is_constant(name)});
  return [program, fixed, macros](const Scope& scope) {
    UserCode code{program, fixed};
    for (const auto& [name, in_copy, is_switch] : macros) {
      const std::string value = in_cpp(scope.at(name));
      if (!is_switch || (value != "0" && value != "false"))
        code.macros += fmt::format("#define {} {}\n", in_copy, value);
    }
    return code;
  };
}

}  // namespace warpsweep::user
