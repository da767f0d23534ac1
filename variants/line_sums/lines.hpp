#pragma once

#include <algorithm>
#include <numeric>

#include "harness/catalog/plan.hpp"

namespace warpsweep::line_sums {

/// An array of `shape`, cut off after `elements`, to be summed along y.
struct Lines {
  Dim3 shape;
  Index elements;
  /// Whether the second input is a vector of weights that all lines share, or else another such array.
  bool is_weighted = false;

  Index arrays() const { return is_weighted ? 1 : 2; }
  Index stride() const { return shape.x; }
  Index outputs() const { return shape.x * shape.z; }
  /// The terms of the longest line.
  Index count() const { return std::min(shape.y, ceil_div(elements, stride())); }

  /// The floats of the widest vector that is always aligned, and never partly past an end.
  Index width() const { return std::gcd(std::gcd(4, elements), stride() == 1 ? count() : stride()); }
  /// A vector holds several terms of a row, or else one term each of several columns.
  Index vector_terms() const { return stride() == 1 ? width() : 1; }
  Index vector_lines() const { return width() / vector_terms(); }
  Index vectors_a_line() const { return count() / vector_terms(); }
  Index teams() const { return outputs() / vector_lines(); }
  /// The vectors of each array that a thread should have in flight: 64 bytes in all.
  Index loads() const { return 16 / width() / arrays(); }
};

}  // namespace warpsweep::line_sums
