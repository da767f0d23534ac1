#include "harness/results/change_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "harness/support/table.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {
namespace {

/// One line that a terminal only shows, cut between characters of UTF-8.
std::string cell_text(std::string_view text) {
  constexpr std::size_t longest = 500;
  const auto byte = [&](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0; };
  std::string line;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i >= longest && (byte(i) & 0xc0) != 0x80) return line + "...";
    const bool is_two_byte_control = byte(i) == 0xc2 && byte(i + 1) < 0xa0;
    line += is_two_byte_control || std::iscntrl(byte(i)) != 0 ? ' ' : text[i];
    if (is_two_byte_control) ++i;
  }
  return line;
}

std::string markdown_text(std::string_view text) {
  const auto is_in_word = [&](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    // An underscore inside a word marks nothing, and most names have one.
    const bool is_emphasis = letter == '_' && (i == 0 || !is_in_word(i - 1) || !is_in_word(i + 1));
    if (std::string_view("<>&|\\").find(letter) != std::string_view::npos) {
      // Renderers disagree on a backslash before these.
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else if (is_emphasis || std::string_view("`*[]~$").find(letter) != std::string_view::npos) {
      escaped += {'\\', letter};
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string markdown_table(const std::vector<Row>& rows, std::string_view alignment) {
  std::string text;
  for (const Row& row : rows) {
    for (const std::string& cell : row) text += "| " + markdown_text(cell) + " ";
    text += "|\n";
    if (&row != &rows.front()) continue;
    for (const char side : alignment) text += side == '>' ? "|--:" : "|---";
    text += "|\n";
  }
  return text;
}

std::string time_or_status(const PointResult* point) {
  if (point == nullptr) return "-";
  return point->outcome.timing ? format_time(point->time_us()) : to_string(point->outcome.status);
}

/// The point's label, and what the other cells cannot say.
std::string describe_change(const Change& change) {
  if (change.after == nullptr) return cell_text(change.before->label());
  const PointResult& after = *change.after;
  std::string text = cell_text(after.label());
  if (change.before != nullptr && to_string(change.before->params) != to_string(after.params))
    text += " (was " + cell_text(to_string(change.before->params)) + ")";
  if (!after.outcome.reason.empty()) text += ": " + cell_text(split(after.outcome.reason, '\n').front());
  if (change.verdict == Verdict::broken && after.outcome.status == Status::ok) text += ": it has no time";
  return text;
}

}  // namespace

std::string change_table(std::span<const Change> changes, ChangeTableStyle style) {
  constexpr std::string_view alignment = "<>>><";
  std::vector<Row> rows{{"verdict", "old", "new", "change", "point"}};
  std::map<Verdict, std::size_t> counts;
  for (const Change& change : changes) {
    ++counts[change.verdict];
    if (change.verdict == Verdict::unchanged && !style.all) continue;
    rows.push_back({to_string(change.verdict), time_or_status(change.before), time_or_status(change.after),
                    change.ratio ? fmt::format("{:+.1f}%", 100 * (*change.ratio - 1)) : "-",
                    describe_change(change)});
  }
  std::string text;
  if (rows.size() > 1) text = (style.markdown ? markdown_table : format_table)(rows, alignment) + '\n';

  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts)
    parts.push_back(fmt::format("{} {}", count, to_string(verdict)));
  const bool fails = std::ranges::any_of(changes, is_regression, &Change::verdict);
  return text + fmt::format("{0}{1}{0}: {2}\n", style.markdown ? "**" : "", fails ? "FAIL" : "PASS",
                            join(parts, ", "));
}

}  // namespace warpsweep
