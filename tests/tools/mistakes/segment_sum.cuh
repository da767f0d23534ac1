// segment_sum with a mistake that published versions make.
#pragma once

#include "segment_sum/segments.cuh"

namespace mistakes {

/// Right only on memory that happens to hold zeros, as a fresh allocation often does.
template <int block>
__global__ void accumulator_never_zeroed(const float* a, const float* b, float* out, Shape shape, Index n) {
  const Index output = Index(blockIdx.x) * block + threadIdx.x;
  if (output >= segment_sum::output_count(shape)) return;

  const auto [first, end] = segment_sum::segment_of(output, shape, n);
  for (Index i = first; i < end; i += shape.x) out[output] += a[i] + b[i];
}

}  // namespace mistakes
