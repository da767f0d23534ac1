#pragma once

#include "harness/catalog/values.hpp"

namespace warpsweep::adds {

/// The elements from one row of a matrix_add problem to the next. cudaMallocPitch and cudaMalloc3D pad rows
/// to 512 bytes, and put nothing more between planes.
inline Index pitch_of(const Values& problem) {
  constexpr Index alignment = 512 / sizeof(float);
  const Index cols = problem.integer("cols");
  return problem.text("layout") == "pitched" ? ceil_div(cols, alignment) * alignment : cols;
}

}  // namespace warpsweep::adds
