// A thread's outputs in the pipelined kernel, and the multiply-adds that feed them.
#pragma once

#include "common/warp.cuh"
#include "matmul/staged.cuh"

namespace matmul {

/// A warp's lanes are 8 across and 4 down. They take turns at rows, and at runs of up to 4 columns.
using Lanes = Extent<8, 4>;

template <class Warps, class Sides, int order>
class Patch {
 public:
  using Outputs = Extent<Warps::x * Lanes::x * Sides::x, Warps::y * Lanes::y * Sides::y>;
  static constexpr int run = Sides::x < 4 ? Sides::x : 4;
  using Run = Vector<float, run>;
  using Runs = Extent<Sides::x / run, Sides::y>;
  /// Every thread's sums so far, meant for shared memory.
  using Totals = Run[Runs::count][Warps::count * warp_size];

  /// Where the thread's first output lies in the tile. Shared memory serves a vector load in half the time if
  /// pairs of lanes agree on it, so lane bits 0 and 2 choose the row, and the others the column.
  static __device__ __forceinline__ Place corner() {
    const Place warp = Warps::place(warp_id());
    const int lane = lane_id();
    return {warp.x * Lanes::x * Sides::x + ((lane >> 1 & 1) | (lane >> 2 & 6)) * run,
            warp.y * Lanes::y * Sides::y + ((lane & 1) | (lane >> 1 & 2)), 0};
  }

  template <int depth>
  __device__ __forceinline__ void add(const StagedTile<Outputs::y, depth>& a,
                                      const StagedTile<depth, Outputs::x>& b) {
    const Place mine = corner();
    Vector<float> from_a[Sides::y];
#pragma unroll
    for (int term = 0; term < depth; ++term) {
      Run from_b[Runs::x];
#pragma unroll
      for (int y = 0; y < Sides::y && term % 4 == 0; ++y)
        from_a[y] = vector_at(a.cells[mine.y + y * Lanes::y][term]);
#pragma unroll
      for (int x = 0; x < Runs::x; ++x)
        from_b[x] = vector_at<sizeof(Run)>(b.cells[term][mine.x + x * Lanes::x * run]);
#pragma unroll
      for (int i = 0; i < Sides::count; ++i) {
        Place at = Sides::place(i);
        if (order == 2 && at.y % 2 == 1) at.x = Sides::x - 1 - at.x;
        if (order >= 3) at = {i / Sides::y, i % Sides::y, 0};
        if (order == 4 && at.x % 2 == 1) at.y = Sides::y - 1 - at.y;
        sums_[Sides::index(at) / run][slot_of(at.x % run)] +=
            from_a[at.y][term % 4] * from_b[at.x / run][at.x % run];
      }
    }
  }

  /// Moves the sums to the totals, and starts anew. A long sum in short pieces loses fewer bits.
  __device__ __forceinline__ void set_aside(Totals& totals, bool is_first) {
    if (!is_first) take_back(totals);
#pragma unroll
    for (int i = 0; i < Runs::count; ++i) {
      totals[i][threadIdx.x] = sums_[i];
      sums_[i] = {};
    }
  }

  __device__ __forceinline__ void take_back(const Totals& totals) {
#pragma unroll
    for (int i = 0; i < Runs::count; ++i) {
      const Run total = totals[i][threadIdx.x];
#pragma unroll
      for (int j = 0; j < run; ++j) sums_[i][j] += total[j];
    }
  }

  /// `target` starts at corner(). It is `aligned` if its rows are whole vectors.
  template <bool aligned>
  __device__ __forceinline__ void store(const View<float, 2>& target) const {
#pragma unroll
    for (int i = 0; i < Runs::count; ++i) {
      const Place at{Runs::place(i).x * Lanes::x * run, Runs::place(i).y * Lanes::y, 0};
      Run values;
#pragma unroll
      for (int j = 0; j < run; ++j) {
        values[j] = sums_[i][slot_of(j)];
        if (!aligned && target.contains(at + Place{j, 0, 0})) target[at + Place{j, 0, 0}] = values[j];
      }
      if (aligned && target.contains(at)) vector_at<sizeof(Run)>(target[at]) = values;
    }
  }

 private:
  /// Even and odd registers are two banks, and each gives one operand a cycle. With neighbours swapped, a sum
  /// and the value of b that it takes are in different banks.
  static __device__ __forceinline__ int slot_of(int column) { return run == 1 ? 0 : column ^ 1; }

  Run sums_[Runs::count] = {};
};

}  // namespace matmul
