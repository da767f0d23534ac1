// From shared_constant: each thread computes a column of `coarsen` outputs.
//
// The tile grows, so less of it is halo. And windows above one another overlap, so a value that was loaded
// once serves several outputs. It loses when the larger tiles leave too few blocks to fill the GPU.
#pragma once

#include "common/constant.cuh"
#include "conv/convolution.cuh"

namespace conv {

template <class Conv, class Block, int coarsen, class T = ValueOf<Conv>>
__global__ void __launch_bounds__(Block::count)
    coarsened(const T* input, Shape input_shape, T* out, Shape out_shape) {
  using Filter = typename Conv::Filter;
  using Outputs = Extent<Block::x, Block::y * coarsen, Block::z>;
  __shared__ Tile<T, WithHalo<Outputs, Filter>> tile;
  const auto views = Conv::template views<Outputs>(input, input_shape, out, out_shape);

  tile.template load<Block>([&](Place at) { return Conv::read(views.source, at); });
  __syncthreads();  // The tile is whole before anyone reads it.

  Place top = thread_place<Block>();
  top.y *= coarsen;
  T sums[coarsen] = {};
  for_each_cell<Filter>([&](Place tap) {
    const T weight = constant_bank<T>[Conv::weight_index(tap)];
#pragma unroll
    for (int i = 0; i < coarsen; ++i) sums[i] += weight * tile[top + tap + Place{0, i, 0}];
  });

#pragma unroll
  for (int i = 0; i < coarsen; ++i) {
    const Place at = top + Place{0, i, 0};
    if (views.target.contains(at)) views.target[at] = sums[i];
  }
}

}  // namespace conv
