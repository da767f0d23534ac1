#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::matvecs {

/// matvec without its variants.
Algorithm problem();

}  // namespace warpsweep::matvecs
