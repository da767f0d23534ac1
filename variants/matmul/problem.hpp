#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::matmuls {

/// matmul without its variants.
Algorithm problem();

}  // namespace warpsweep::matmuls
