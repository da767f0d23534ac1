#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::scans {

/// scan without its variants.
Algorithm problem();

}  // namespace warpsweep::scans
