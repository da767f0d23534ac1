#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::sobels {

/// One launch of kernels/sobel/tuned.cuh, or of naive.cuh for a thumbnail unless `coarsen` is given.
Plan tuned_plan(const Request& request);

}  // namespace warpsweep::sobels
