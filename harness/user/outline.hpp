#pragma once

#include <map>
#include <optional>
#include <set>

#include "harness/user/tokens.hpp"

namespace warpsweep::user {

/// What the tokens of a user's source tell without a compiler. Every branch of an #if counts.
class Outline {
 public:
  /// The positions of a first and a last token.
  using Span = std::pair<std::size_t, std::size_t>;

  /// `text` must outlive this.
  explicit Outline(std::string_view text);

  std::string_view text() const { return text_; }
  std::size_t size() const { return tokens_.size(); }
  /// An empty token past either end.
  const Token& operator[](std::size_t position) const;
  /// The last token of the preprocessor line that `position` is in.
  std::size_t directive_end(std::size_t position) const;
  bool is_in_function(std::size_t position) const { return scopes_[position] != Scope::file; }

  /// Where the file gives each name a fixed value: by #define (and #undef), from the # on, or as a
  /// constant, from the name to the end of the value.
  const std::map<std::string, std::vector<Span>>& settings() const { return settings_; }
  /// Whether the name occurs anywhere but in its own setting and in host code.
  bool kernels_may_use(const std::string& name) const { return used_.contains(name); }
  /// Whether it does so in code that may run, given the names that a config uses. Other kernels, and macros
  /// and constants that nothing needs, do not count.
  bool is_reached(const std::string& name, const std::set<std::string>& from) const;
  /// Whether the file sets the name, and only as a constant.
  bool is_constant(const std::string& name) const;
  /// Whether the file only asks if the name is defined.
  bool is_switch(const std::string& name) const { return used_.contains(name) && !read_.contains(name); }
  bool is_template_parameter(const std::string& name) const { return template_parameters_.contains(name); }
  /// Whether device code declares a variable or a parameter of this name, which is no setting.
  bool is_variable(const std::string& name) const { return variables_.contains(name); }
  /// Whether device code gives the name a number in a way that is no setting, as an enum does.
  bool is_given_a_number(const std::string& name) const { return given_a_number_.contains(name); }
  /// Each <<<...>>>.
  const std::vector<Span>& launch_brackets() const { return launch_brackets_; }

  std::vector<std::string> constant_variables() const;

  /// The __global__ functions, and the number of parameters in each declaration where that is plain to see.
  const std::map<std::string, std::vector<std::optional<std::size_t>>>& kernels() const { return kernels_; }
  /// Whether a macro may make more of them.
  bool may_hide_kernels() const { return may_hide_kernels_; }

 private:
  enum class Scope { file, function, host_function };

  void match_brackets();
  void find_launch_brackets();
  void find_functions();
  void note_directive(std::size_t hash);
  void note_constant(std::size_t name);
  void note_declarators(std::size_t name);
  void note_owner(std::size_t name, Span span);
  void note_template(std::size_t opener);
  void note_kernel(std::size_t keyword);
  void find_uses();
  void note_variable(std::size_t name);

  std::string_view text_;
  std::vector<Token> tokens_;
  /// For each ( and {, the position of its partner, or else of the last token.
  std::vector<std::size_t> closers_;
  std::vector<Scope> scopes_;
  /// For each token, the name of the kernel, macro or file's constant that it is part of, if any.
  std::vector<std::string_view> owners_;
  /// The names that each of those uses.
  std::map<std::string_view, std::set<std::string_view>> uses_;
  std::vector<Span> launch_brackets_;
  std::map<std::string, std::vector<Span>> settings_;
  std::set<std::string> used_;
  std::set<std::string> read_;
  std::set<std::string> variables_;
  std::set<std::string> given_a_number_;
  std::set<std::string> template_parameters_;
  std::map<std::string, std::vector<std::optional<std::size_t>>> kernels_;
  bool may_hide_kernels_ = false;
};

}  // namespace warpsweep::user
