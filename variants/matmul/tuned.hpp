#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::matmuls {

/// On the tensor cores where that is faster, and else pipelined_plan().
Plan tuned_plan(const Request& request);

}  // namespace warpsweep::matmuls
