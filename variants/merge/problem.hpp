#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::merges {

/// merge without its variants.
Algorithm problem();

}  // namespace warpsweep::merges
