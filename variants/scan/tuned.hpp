#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::scans {

Variant tuned_variant();

}  // namespace warpsweep::scans
