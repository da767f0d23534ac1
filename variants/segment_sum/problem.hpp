#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::segment_sums {

/// The inputs as an array that is summed along y: x is the stride, y the count and z the number of groups.
Dim3 shape_of(const Values& problem);

/// segment_sum without its variants.
Algorithm problem();

}  // namespace warpsweep::segment_sums
