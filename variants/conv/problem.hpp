#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::conv {

/// conv1d, conv2d or conv3d without its variants.
Algorithm problem(int rank);

}  // namespace warpsweep::conv
