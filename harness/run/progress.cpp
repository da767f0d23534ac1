#include "harness/run/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "harness/results/summary.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

/// Unlike fmt::print, this does not throw: a log that cannot be written must not stop a sweep.
void show(const std::string& text) { std::fputs(text.c_str(), stderr); }

bool stderr_is_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(std::size_t total, bool terse)
    : total_(total), terse_(terse), on_terminal_(stderr_is_terminal()) {}

Progress::~Progress() {
  if (on_terminal_) show(erase_line);
}

void Progress::start(const Point& point) {
  if (!on_terminal_) return;
  constexpr std::size_t bar_width = 24;
  std::string left;
  if (done_ > 0) {
    const double each =
        std::chrono::duration<double>(Clock::now() - began_).count() / static_cast<double>(done_);
    const long seconds = std::lround(each * static_cast<double>(total_ - done_));
    left = fmt::format("  {}:{:02} left", seconds / 60, seconds % 60);
  }
  const std::string line = fmt::format(
      "[{:<{}}] {}/{}{}  {}/{} {}", std::string(bar_width * done_ / total_, '#'), bar_width, done_, total_,
      left, point.problem->algorithm->name, point.variant->name, to_string(point.params));
  show(erase_line + line.substr(0, terminal_columns() - 1));
}

void Progress::finish(const PointResult& result) {
  ++done_;
  const bool is_due = !terse_ || done_ == total_ || Clock::now() - last_line_ > std::chrono::seconds(5);
  if (!is_failure(result.outcome.status) && (on_terminal_ || !is_due)) return;
  last_line_ = Clock::now();
  const Outcome& outcome = result.outcome;
  std::string detail;
  if (outcome.timing) detail = ", " + format_time(result.time_us());
  if (!outcome.reason.empty()) detail = ", " + split(outcome.reason, '\n').front();
  show(fmt::format("{}[{}/{}] {}: {}{}\n", on_terminal_ ? erase_line : "", done_, total_,
                   printable(result.label(), 1000), to_string(outcome.status), detail));
}

}  // namespace warpsweep
