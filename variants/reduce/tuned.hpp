#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::reductions {

Plan tuned_plan(const Request& request);

}  // namespace warpsweep::reductions
