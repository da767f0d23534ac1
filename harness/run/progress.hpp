#pragma once

#include "harness/results/result.hpp"
#include "harness/run/channel.hpp"

namespace warpsweep {

/// On standard error: a bar with the time left on a terminal, and else plain lines.
class Progress {
 public:
  /// Plain lines come for every point, or with `terse` for failures and every few seconds.
  Progress(std::size_t total, bool terse);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void start(const Point& point);
  void finish(const PointResult& result);

 private:
  std::size_t total_;
  std::size_t done_ = 0;
  bool terse_;
  bool on_terminal_;
  Clock::time_point began_ = Clock::now();
  Clock::time_point last_line_ = began_;
};

}  // namespace warpsweep
