#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::histograms {

/// histogram without its variants.
Algorithm problem();

/// The Bins of kernels/histogram/bins.cuh, as C++ names them.
std::string bins_of(const Values& problem);

}  // namespace warpsweep::histograms
