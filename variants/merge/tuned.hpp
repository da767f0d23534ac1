#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::merges {

Variant tuned_variant();

}  // namespace warpsweep::merges
