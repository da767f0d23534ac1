#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::sobels {

/// sobel without its variants.
Algorithm problem();

}  // namespace warpsweep::sobels
