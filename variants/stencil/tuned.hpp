#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::stencils {

/// The steps in as few passes over the grid as pay.
Plan tuned_plan(const Request& request);

}  // namespace warpsweep::stencils
