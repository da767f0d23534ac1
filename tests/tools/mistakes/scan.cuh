// A scan with a mistake that published versions often have.
#pragma once

#include "scan/hierarchy.cuh"

namespace mistakes {

/// Scans its tile, but leaves no total for the level above. So it is right for one block only.
template <class T, int block>
__global__ void totals_never_written(const T* values, T* out, Index n, bool exclusive, T* /*totals*/) {
  __shared__ T tile[block];
  scan::load_tile<block>(tile, values, n, exclusive);
  scan::kogge_stone(tile);
  const Index i = Index(blockIdx.x) * block + threadIdx.x;
  if (i < n) out[i] = tile[threadIdx.x];
}

}  // namespace mistakes
