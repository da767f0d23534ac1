#include "harness/user/outline.hpp"

#include <algorithm>

namespace warpsweep::user {
namespace {

/// No declaration that matters here is longer, so no search goes further.
constexpr std::size_t longest_declaration = 256;

bool ends_statement(const Token& token) {
  return token == ";" || token == "{" || token == "}" || token.text.empty();
}

}  // namespace

Outline::Outline(std::string_view text)
    : text_(text), tokens_(tokenize(text)), closers_(size(), size() - 1), scopes_(size(), Scope::file) {
  match_brackets();
  find_launch_brackets();
  find_functions();
  const Outline& at = *this;
  for (std::size_t i = 0; i < size(); ++i) {
    if (at[i].directive != 0) {
      if (at[i - 1].directive != at[i].directive) note_directive(i);
      may_hide_kernels_ = may_hide_kernels_ || at[i] == "__global__";
    } else if (at[i] == "__global__") {
      note_kernel(i);
    } else if (at[i] == "template" && at[i + 1] == "<") {
      note_template(i + 1);
    } else if (at[i].is_name() && at[i + 1] == "=") {
      note_constant(i);
    }
  }
  find_uses();
}

const Token& Outline::operator[](std::size_t position) const {
  static const Token none;
  return position < size() ? tokens_[position] : none;
}

std::size_t Outline::directive_end(std::size_t position) const {
  while ((*this)[position + 1].directive == tokens_[position].directive) ++position;
  return position;
}

std::vector<std::string> Outline::constant_variables() const {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < size(); ++i) {
    if (tokens_[i] != "__constant__") continue;
    while ((*this)[i + 1].is_name()) ++i;
    names.emplace_back(tokens_[i].text);
  }
  return names;
}

void Outline::match_brackets() {
  for (const auto& [opener, closer] : {std::pair("(", ")"), std::pair("{", "}")}) {
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < size(); ++i) {
      if (tokens_[i].directive != 0) continue;
      if (tokens_[i] == opener) open.push_back(i);
      if (tokens_[i] != closer || open.empty()) continue;
      closers_[open.back()] = i;
      open.pop_back();
    }
  }
}

/// Some editors write them as "<< <" and ">> >".
void Outline::find_launch_brackets() {
  const Outline& at = *this;
  const auto three = [&](std::size_t i, const char* sign) {
    return at[i] == sign && at[i + 1] == sign && at[i + 2] == sign;
  };
  std::optional<std::size_t> start;
  for (std::size_t i = 0; i < size(); ++i) {
    if (three(i, "<") && at[i - 1] != "operator") start = i;
    if (!start || !three(i, ">") || at[i + 3] != "(") continue;
    launch_brackets_.emplace_back(*start, i + 2);
    start.reset();
  }
}

/// Host code is main(), and any function that launches a kernel.
void Outline::find_functions() {
  bool has_parameters = false;
  bool is_main = false;
  for (std::size_t i = 0; i < size(); ++i) {
    const Token& token = tokens_[i];
    if (token.directive != 0) continue;
    if (token == "{" && has_parameters) {
      const std::size_t end = closers_[i];
      const auto launch = std::ranges::lower_bound(launch_brackets_, Span{i, i});
      const bool is_host = is_main || (launch != launch_brackets_.end() && launch->first < end);
      for (; i < end; ++i) scopes_[i] = is_host ? Scope::host_function : Scope::function;
    }
    has_parameters = !ends_statement(token) && (has_parameters || token == "(");
    is_main = !ends_statement(token) && (is_main || token == "main");
  }
}

void Outline::note_directive(std::size_t hash) {
  const Token& verb = (*this)[hash + 1];
  const std::size_t end = directive_end(hash);
  if ((verb == "define" || verb == "undef") && hash + 2 <= end)
    settings_[std::string(tokens_[hash + 2].text)].emplace_back(hash, end);
}

/// "static const int NAME = 16;". In a function, the value must hold no name.
void Outline::note_constant(std::size_t name) {
  const Outline& at = *this;
  std::size_t first = name;
  bool is_constant = false;
  while (name - first < longest_declaration && at[first - 1].directive == 0 &&
         (at[first - 1].is_name() || at[first - 1] == ":")) {
    --first;
    is_constant = is_constant || at[first] == "const" || at[first] == "constexpr";
  }
  if (!is_constant || (!ends_statement(at[first - 1]) && at[first - 1].directive == 0)) return;
  for (std::size_t last = name + 2; last < name + longest_declaration; ++last) {
    if (at[last] == ";")
      return static_cast<void>(settings_[std::string(at[name].text)].emplace_back(first, last));
    if (ends_statement(at[last]) || at[last] == "," || (at[last].is_name() && is_in_function(name))) return;
  }
}

void Outline::note_template(std::size_t opener) {
  const Outline& at = *this;
  for (std::size_t i = opener + 1; i < opener + longest_declaration && at[i] != ">"; ++i) {
    const bool ends_parameter = at[i + 1] == "," || at[i + 1] == ">" || at[i + 1] == "=";
    if (at[i - 1].is_name() && at[i].is_name() && ends_parameter) template_parameters_.emplace(at[i].text);
  }
}

void Outline::note_kernel(std::size_t keyword) {
  const Outline& at = *this;
  // The last brackets before the body hold the parameters. Earlier ones belong to attributes.
  std::size_t open = 0;
  for (std::size_t i = keyword; i < keyword + 4 * longest_declaration && !ends_statement(at[i]); ++i) {
    if (at[i] != "(" || at[i].directive != 0) continue;
    open = i;
    i = closers_[i];
  }
  if (open == 0 || !at[open - 1].is_name()) return;
  const std::string name(at[open - 1].text);
  may_hide_kernels_ = may_hide_kernels_ || settings_.contains(name);

  std::size_t count = 1;
  bool is_plain = true;
  for (std::size_t i = open + 1; i <= closers_[open] && is_plain; ++i) {
    if (at[i] == ",") ++count;
    const bool ends_lone_word = (at[i] == "," || at[i] == ")") && (at[i - 2] == "," || at[i - 2] == "(");
    is_plain = at[i].directive == 0 && at[i] != "<" && at[i] != "(" && at[i] != "." && !ends_lone_word;
  }
  if (at[open + 1] == ")") count = 0;
  kernels_[name].push_back(is_plain ? std::optional(count) : std::nullopt);
}

void Outline::find_uses() {
  for (std::size_t i = 0; i < size(); ++i) {
    if (!tokens_[i].is_name() || scopes_[i] == Scope::host_function) continue;
    const std::string name(tokens_[i].text);
    if (const auto setting = settings_.find(name); setting != settings_.end()) {
      const auto after = std::ranges::upper_bound(setting->second, Span{i, size()});
      const bool is_own = after != setting->second.begin() && i <= std::prev(after)->second;
      if (is_own || (*this)[i - 1] == "ifndef") continue;
    }
    used_.insert(name);
    if (!settings_.contains(name) && tokens_[i].directive == 0) note_variable(i);
  }
}

void Outline::note_variable(std::size_t name) {
  const Outline& at = *this;
  const Token& before = at[name - 1];
  const Token& after = at[name + 1];
  const bool is_assigned = after == "=" && at[name + 2] != "=";
  const bool follows_type = before.is_name() && before.directive == 0 && before != "return" &&
                            before != "else" && before != "sizeof";
  if (follows_type && (is_assigned || after == "," || after == ")" || after == ";" || after == "["))
    variables_.emplace(at[name].text);
  if (is_assigned && at[name + 2].text.find_first_of("0123456789") == 0)
    given_a_number_.emplace(at[name].text);
}

}  // namespace warpsweep::user
