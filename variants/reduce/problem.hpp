#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::reductions {

/// reduce without its variants.
Algorithm problem();

/// Kernels add integers as unsigned, where wrapping is defined.
DType value_type(const Request& request);

/// The operator of kernels/reduce/operators.cuh, as C++ names it.
std::string combiner(const Request& request);

}  // namespace warpsweep::reductions
