#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::histograms {

Plan tuned_plan(const Request& request);

}  // namespace warpsweep::histograms
