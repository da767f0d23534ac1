// vector_add with a mistake that published versions make.
#pragma once

#include "add/region.cuh"

namespace mistakes {

/// Right only where n is a multiple of the block.
template <int rank, class Block>
__global__ void no_bounds_check(const float* a, const float* b, float* out, Shape shape, Index pitch) {
  const Index i = add::Region<Block, rank>(shape, pitch).index(thread_place<Block>());
  out[i] = a[i] + b[i];
}

}  // namespace mistakes
