#pragma once

#include "common/geometry.cuh"

template <int block>
__global__ void square(const float* x, float* out, Index n) {
  const Index i = Index{blockIdx.x} * block + threadIdx.x;
  if (i < n) out[i] = x[i] * x[i];
}
