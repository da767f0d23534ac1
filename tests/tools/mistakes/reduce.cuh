// A reduction with a mistake that published versions often have.
#pragma once

#include "reduce/convergent.cuh"

namespace mistakes {

template <class = void>
__global__ void start_maximum(float* out) {
  *out = reduction::Max<float>::identity();
}

/// Each block commits its maximum by an integer atomicMax. Negative floats are ordered the other way round.
template <int block>
__global__ void integer_atomic_max(const float* values, Index n, float* maxima, float* out) {
  using Max = reduction::Max<float>;
  __shared__ float tree[block];
  reduction::convergent_tree<Max, block>(reduction::fold_items<Max, block, 2>(values, n, blockIdx.x), tree,
                                         maxima);
  if (threadIdx.x == 0) atomicMax(reinterpret_cast<int*>(out), __float_as_int(maxima[blockIdx.x]));
}

}  // namespace mistakes
