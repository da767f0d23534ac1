#pragma once

#include "harness/catalog/user_code.hpp"
#include "harness/support/files.hpp"
#include "harness/user/formula.hpp"
#include "harness/user/outline.hpp"

namespace warpsweep::user {

/// A variant's "source", with its "includes" and "options".
class Program {
 public:
  /// Paths are relative to `folder`. Throws InputError.
  Program(const Node& variant, const Path& folder);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const Outline& outline() const { return outline_; }

  /// Makes `name` a macro, unless the source has the name for something else: a template parameter, or a
  /// variable. Throws InputError at `place` if its value would change nothing, given the names that
  /// the config itself uses.
  void offer_macro(const std::string& name, const std::set<std::string>& used_by_config, const Node& place);

  /// What to compile at each point, given the macros that were offered.
  std::function<UserCode(const Scope&)> code() const;

 private:
  /// Reads the options as well, since they may name folders.
  std::string read_text(const Node& variant, const Path& folder);

  std::vector<std::string> options_;
  /// Those of -D.
  std::map<std::string, std::string> fixed_macros_;
  std::vector<std::string> macros_;
  std::string text_;
  Outline outline_{text_};
};

}  // namespace warpsweep::user
