#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::histograms {

/// histogram without its variants.
Algorithm problem();

}  // namespace warpsweep::histograms
