#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep {

Algorithm conv2d();
Algorithm scan();

/// The algorithms that ship with warpsweep.
Catalog builtin_catalog();

}  // namespace warpsweep
