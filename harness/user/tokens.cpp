#include "harness/user/tokens.hpp"

#include <algorithm>
#include <cctype>

namespace warpsweep::user {
namespace {

bool is_digit(unsigned char letter) { return std::isdigit(letter) != 0; }
bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

/// The length up to and with `end`, or all of it.
std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t at = text.find(end, from);
  return at == std::string_view::npos ? text.size() : at + end.size();
}

/// The length up to the end of the line, or with the first `closer` before that. A backslash escapes either.
std::size_t length_in_line(std::string_view text, char closer) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != '\n' && text[at] != closer) at += text[at] == '\\' ? 2 : 1;
  return std::min(text.size(), at < text.size() && text[at] != '\n' ? at + 1 : at);
}

std::size_t token_length(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return length_in_line(text, text[0]);
  if (!is_word_letter(text[0])) return 1;
  std::size_t length = 1;
  while (length < text.size() &&
         (is_word_letter(text[length]) || (is_digit(text[0]) && text[length] == '\'')))
    ++length;
  const std::size_t open = text.substr(0, 20).find('(');
  if (!text.starts_with("R\"") || open == std::string_view::npos) return length;
  return length_through(text, ")" + std::string(text.substr(2, open - 2)) + '"', open);
}

}  // namespace

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word_letter);
}

bool Token::is_name() const { return is_identifier(text); }

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  std::size_t directives = 0;
  bool in_directive = false;
  bool starts_line = true;
  for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    length = 1;
    if (text[0] == '\n') {
      in_directive = false;
      starts_line = true;
    } else if (text.starts_with("\\\n")) {
      length = 2;
    } else if (text.starts_with("//")) {
      length = length_in_line(text, '\n');
    } else if (text.starts_with("/*")) {
      length = length_through(text, "*/", 2);
    } else if (std::isspace(static_cast<unsigned char>(text[0])) == 0) {
      if (starts_line && text[0] == '#') {
        in_directive = true;
        ++directives;
      }
      starts_line = false;
      length = token_length(text);
      tokens.push_back({text.substr(0, length), in_directive ? directives : 0});
    }
  }
  return tokens;
}

void Edits::replace(const Token& first, const Token& last, std::string with) {
  edits_.push_back({static_cast<std::size_t>(first.text.data() - text_.data()),
                    last.text.data() - text_.data() + last.text.size(), std::move(with)});
}

std::string Edits::apply() const {
  std::vector<Edit> edits = edits_;
  std::ranges::stable_sort(edits, {}, &Edit::start);
  std::string result;
  std::size_t done = 0;
  for (const auto& [start, end, with] : edits) {
    if (start < done) continue;
    result.append(text_, done, start - done).append(with);
    for (done = start; done < end; ++done) {
      if (text_[done] == '\n') result += text_[done - 1] == '\\' ? "\\\n" : "\n";
    }
  }
  return result.append(text_, done);
}

}  // namespace warpsweep::user
