#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::conv {

Variant tuned_variant(int rank);

}  // namespace warpsweep::conv
