// From coarsened, in 2D only: each thread computes a patch that is one 16-byte vector wide and `rows` tall.
//
// A row of input is read from shared memory once, as whole vectors, and then feeds every output of the patch
// that it touches from registers, so nearly every instruction is a multiply-add. The tile arrives by
// asynchronous copies, which keep DRAM busy while other blocks compute, and only blocks at the image's edge
// look at the border. Small filters are then bound by DRAM, and large ones by multiply-adds.
#pragma once

#include "common/memory.cuh"
#include "conv/convolution.cuh"

namespace conv {

/// The filter as a kernel argument, which instructions can take weights from directly.
template <class Conv>
struct Weights {
  ValueOf<Conv> values[Conv::Filter::count];
};

template <class Conv, class Block, int rows>
struct PatchLayout {
  using Filter = typename Conv::Filter;
  static constexpr int lanes = Vector<ValueOf<Conv>>::size;
  /// The staged tile starts this many columns early, so that it starts on a whole vector of the image.
  static constexpr int skew = (lanes - Conv::Padding::x % lanes) % lanes;
  /// The vectors that one row of a patch reads.
  static constexpr int reach = ceil_div(skew + lanes + Filter::x - 1, lanes);

  using Outputs = Extent<Block::x * lanes, Block::y * rows>;
  using StagedVectors = Extent<Block::x + reach - 1, Outputs::y + Filter::y - 1>;
  using Staged = Extent<StagedVectors::x * lanes, StagedVectors::y>;
};

template <class Conv, class Block, class Layout, bool aligned, class StagedTile>
__device__ __forceinline__ void stage_tile(StagedTile& tile, const typename Conv::Source& source) {
  using Staged = typename Layout::Staged;
  const Place skew{Layout::skew, 0, 0};
  const Place last = Staged::sides() - Place{1, 1, 1};

  if (!source.contains(Place{0, 0, 0} - skew) || !source.contains(last - skew)) {
    share_out<Staged, Block>([&](Place at) {
      if (Conv::border == Border::clamp || source.contains(at - skew)) {
        copy_async(tile[at], source[source.nearest(at - skew)]);
      } else {
        tile[at] = 0;
      }
    });
  } else if constexpr (aligned) {
    share_out<typename Layout::StagedVectors, Block>([&](Place at) {
      at.x *= Layout::lanes;
      copy_async(vector_at(tile[at]), vector_at(source[at - skew]));
    });
  } else {
    share_out<Staged, Block>([&](Place at) { copy_async(tile[at], source[at - skew]); });
  }
  wait_for_copies();
}

template <class Conv, class Layout, bool unrolled, int rows, class StagedTile, class T>
__device__ __forceinline__ void sum_patch(Vector<T> (&sums)[rows], StagedTile& tile, Place corner,
                                          const Weights<Conv>& weights) {
  using Filter = typename Conv::Filter;
  constexpr int lanes = Layout::lanes;
  [[maybe_unused]] constexpr int rows_at_once = unrolled ? rows + Filter::y : 1;

#pragma unroll rows_at_once
  for (int y = 0; y < rows + Filter::y - 1; ++y) {
    Vector<T> line[Layout::reach];
#pragma unroll
    for (int i = 0; i < Layout::reach; ++i) line[i] = vector_at(tile[corner + Place{i * lanes, y, 0}]);

#pragma unroll
    for (int row = 0; row < rows; ++row) {
      if (y < row || y - row >= Filter::y) continue;
#pragma unroll
      for (int x = 0; x < Filter::x; ++x) {
        const T weight = weights.values[Conv::weight_index({x, y - row, 0})];
#pragma unroll
        for (int lane = 0; lane < lanes; ++lane) {
          const int column = Layout::skew + x + lane;
          sums[row][lane] += weight * line[column / lanes][column % lanes];
        }
      }
    }
  }
}

/// Unless it is `unrolled`, the patch loops over its input rows. An array is aligned if each of its rows
/// starts on a whole vector.
template <class Conv, class Block, int rows, bool unrolled, bool input_aligned, bool out_aligned,
          class T = ValueOf<Conv>>
__global__ void __launch_bounds__(Block::count)
    tuned(const T* input, Shape input_shape, T* out, Shape out_shape,
          const __grid_constant__ Weights<Conv> weights) {
  using Layout = PatchLayout<Conv, Block, rows>;
  using Outputs = typename Layout::Outputs;
  auto& tile = dynamic_shared<Tile<T, typename Layout::Staged>>();
  const auto views = Conv::template views<Outputs>(input, input_shape, out, out_shape);

  stage_tile<Conv, Block, Layout, input_aligned>(tile, views.source);
  __syncthreads();  // The tile is whole before anyone reads it.

  const Place mine = thread_place<Block>();
  const Place corner{mine.x * Layout::lanes, mine.y * rows, 0};
  Vector<T> sums[rows] = {};
  sum_patch<Conv, Layout, unrolled>(sums, tile, corner, weights);

  if constexpr (out_aligned) {
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const Place at = corner + Place{0, row, 0};
      if (views.target.contains(at)) store_streaming(vector_at(views.target[at]), sums[row]);
    }
  } else {
    // Single elements must be stored side by side, so the sums change hands in the tile.
    __syncthreads();  // Everyone has read the inputs before sums replace them.
#pragma unroll
    for (int row = 0; row < rows; ++row) vector_at(tile[corner + Place{0, row, 0}]) = sums[row];
    __syncthreads();  // The sums are all there before anyone stores them.
    share_out<Outputs, Block>([&](Place at) {
      if (views.target.contains(at)) views.target[at] = tile[at];
    });
  }
}

}  // namespace conv
