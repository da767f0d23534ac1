#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpsweep::user {

/// A name, number or literal of C++, or one character of anything else.
struct Token {
  /// Points into the text.
  std::string_view text;
  /// The number of the preprocessor line that it stands in, counted from 1, or else 0.
  std::size_t directive = 0;

  bool is_name() const;
  bool operator==(std::string_view other) const { return text == other; }
};

/// Leaves out comments. It takes any bytes: what is not C++ is for the compiler to refuse.
std::vector<Token> tokenize(std::string_view text);

bool is_identifier(std::string_view text);

/// Changes to a text that leave every line where it was.
class Edits {
 public:
  explicit Edits(std::string_view text) : text_(text) {}

  /// Replaces all from `first` to `last`, but for the line ends. An edit that overlaps an earlier one is
  /// dropped.
  void replace(const Token& first, const Token& last, std::string with = "");
  std::string apply() const;

 private:
  struct Edit {
    std::size_t start;
    std::size_t end;
    std::string with;
  };

  std::string_view text_;
  std::vector<Edit> edits_;
};

}  // namespace warpsweep::user
