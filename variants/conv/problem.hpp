#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::conv {

/// conv2d without its variants.
Algorithm problem_2d();

}  // namespace warpsweep::conv
