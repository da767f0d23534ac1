#pragma once

#include "harness/results/comparison.hpp"

namespace warpsweep {

struct ChangeTableStyle {
  bool markdown = false;
  /// Whether unchanged points get rows too.
  bool all = false;
};

/// A row for each change of compare_points(), and a last line that passes or fails and counts the verdicts.
/// Whatever a name or a reason holds, it stays text in its own cell.
std::string change_table(std::span<const Change> changes, ChangeTableStyle style);

}  // namespace warpsweep
