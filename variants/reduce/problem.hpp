#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::reductions {

/// reduce without its variants.
Algorithm problem();

}  // namespace warpsweep::reductions
