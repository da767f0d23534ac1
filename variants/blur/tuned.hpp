#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::blurs {

/// The plan of kernels/blur/tuned.cuh.
Plan tuned_plan(const Request& request);

}  // namespace warpsweep::blurs
