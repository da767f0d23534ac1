#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::adds {

/// vector_add without its variants.
Algorithm vector_problem();
/// matrix_add without its variants.
Algorithm matrix_problem();

}  // namespace warpsweep::adds
