// From register_tiled: tiles arrive by asynchronous copies, several steps ahead of the multiply-adds.
//
// No thread waits for global memory, one barrier a step is enough, and shared memory is read in vectors that
// a warp's lanes share. The tile's shape follows the output's, and where that leaves the GPU idle, k is cut
// into slices. It is plain FP32, so it is bound by the multiply-add units, and loses to the tensor cores.
#pragma once

#include "matmul/patch.cuh"
#include "matmul/slices.cuh"

namespace matmul {

/// A step takes `depth` terms, `stages` steps are in shared memory at once, and the sums are set aside after
/// every `period` terms.
template <Order b_order, class Warps, class Sides, int depth, int stages, int period, bool k_aligned,
          bool n_aligned, int order, int least>
struct Pipeline {
  static constexpr int threads = Warps::count * warp_size;
  /// With the registers that this leaves, the compiler can load a step's vectors early.
  static constexpr int blocks_a_multiprocessor = least;

  /// `products` holds an m x n matrix for each `slice` of k, which is a multiple of `depth`.
  static __device__ __forceinline__ void multiply(const float* a, const float* b, float* products, Index m,
                                                  Index n, Index k, Index slice) {
    auto& shared = dynamic_shared<Shared>();
    const Place tile = banded_tile<Outputs>(m, n);
    const Cell corner{Index(tile.y) * Outputs::y, Index(tile.x) * Outputs::x};
    const Index first = tile.z * slice;
    const int terms = int(min(slice, k - first)), rows = int(m - corner.row),
              columns = int(n - corner.column);
    const Input<> from_a = Input<>{a, m, k}.part({corner.row, first}, rows, terms);
    const Input<b_order> from_b = Input<b_order>{b, k, n}.part({first, corner.column}, terms, columns);
    const auto fetch = [&](Step& step, int term) {
      step.a.template fetch<threads, Order::row_major, k_aligned>(&from_a(0, term), from_a.stride, rows,
                                                                  terms - term);
      step.b.template fetch<threads, b_order, n_aligned>(&from_b(term, 0), from_b.stride, terms - term,
                                                         columns);
      close_copy_group();
    };

    Patch<Warps, Sides, order> patch;
#pragma unroll 1
    for (int stage = 0; stage < stages - 1; ++stage) fetch(shared.ring[stage], stage * depth);
    for (int term = 0, stage = 0, spent = stages - 1; term < terms;) {
      if (term > 0) patch.set_aside(shared.totals, term == period);
#pragma unroll 1
      for (const int end = min(term + period, terms); term < end; term += depth) {
        wait_for_copy_groups<stages - 2>();
        __syncthreads();  // This step's tiles are whole, and everyone is done with the last step's.
        fetch(shared.ring[spent], term + (stages - 1) * depth);
        patch.add(shared.ring[stage].a, shared.ring[stage].b);
        spent = stage;
        stage = stage + 1 == stages ? 0 : stage + 1;
      }
    }
    wait_for_copies();
    if (terms > period) patch.take_back(shared.totals);

    const Place mine = patch.corner();
    patch.template store<n_aligned>(
        {products + tile.z * m * n, {n, m, 1}, {corner.column + mine.x, corner.row + mine.y, 0}});
  }

 private:
  using Outputs = typename Patch<Warps, Sides, order>::Outputs;
  struct Step {
    StagedTile<Outputs::y, depth> a;
    StagedTile<depth, Outputs::x> b;
  };
  /// A slice of one period at most needs no room for the totals.
  struct Shared {
    Step ring[stages];
    typename Patch<Warps, Sides, order>::Totals totals;
  };
};

template <class Pipe>
__global__ void __launch_bounds__(Pipe::threads, Pipe::blocks_a_multiprocessor)
    pipelined(const float* a, const float* b, float* products, Index m, Index n, Index k, Index slice) {
  allow_next_launch();
  Pipe::multiply(a, b, products, m, n, k, slice);
}

}  // namespace matmul
