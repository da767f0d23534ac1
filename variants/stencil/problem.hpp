#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::stencils {

/// stencil without its variants.
Algorithm problem();

}  // namespace warpsweep::stencils
