// Tiles of a and b on their way through shared memory, for the pipelined kernel.
#pragma once

#include "common/memory.cuh"
#include "matmul/matrix.cuh"

namespace matmul {

/// A tile of `rows` x `columns`, meant for shared memory. With an odd number of vectors to a row,
/// neighbouring rows start in different banks.
template <int rows, int columns>
struct StagedTile {
  alignas(16) float cells[rows][columns + 4];

  /// The whole block starts to copy the tile from `corner`, with zeros past the rows and columns that are
  /// left. A row-major matrix is `aligned` if its stride is a multiple of 4, and then moves by vectors.
  template <int threads, Order order, bool aligned>
  __device__ __forceinline__ void fetch(const float* corner, Index stride, int rows_left, int columns_left) {
    constexpr bool turned = order == Order::column_major;
    constexpr int width = aligned && !turned ? 4 : 1;
    using AsStored = Extent<turned ? rows : columns, turned ? columns : rows>;
    // Eight rows of four columns are whole sectors in global memory, and all banks in shared memory.
    constexpr int across = turned ? 8 : AsStored::x / width < threads ? AsStored::x / width : threads;
    constexpr int down = threads / across;
    const int x = int(threadIdx.x % across) * width, y = int(threadIdx.x / across);
    if (down > AsStored::y && y >= AsStored::y) return;

    const int x_left = (turned ? rows_left : columns_left) - x,
              y_left = (turned ? columns_left : rows_left) - y;
    const float* from = corner + y * stride + x;
#pragma unroll
    for (int dy = 0; dy < AsStored::y; dy += down, from += down * stride) {
#pragma unroll
      for (int dx = 0; dx < AsStored::x; dx += across * width) {
        float& cell = turned ? cells[x + dx][y + dy] : cells[y + dy][x + dx];
        copy_async_or_zero(vector_at<4 * width>(cell), vector_at<4 * width>(from[dx]),
                           dy < y_left && dx < x_left);
      }
    }
  }
};

}  // namespace matmul
