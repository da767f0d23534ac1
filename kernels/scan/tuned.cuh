// From privatized: one pass, so that the data crosses DRAM once.
//
// A block parks its tile in shared memory, posts the tile's total, and gathers the total of all earlier
// tiles from other blocks. That wait lasts as long as the slowest earlier load. So each block also has L2
// fetch the tile that lies `ahead` elements on: DRAM stays busy during the wait, and no load is slow.
//
// Totals are posted in a tree of fan-out 32: tiles, groups of 32 tiles, groups of 32 groups, and so on. A
// tile needs at most 31 earlier siblings on each level, so no chain runs through all tiles, and floats are
// always added in the same order. Tiles are handed out by ticket, so a block waits only for blocks that have
// started.
#pragma once

#include "common/geometry.cuh"
#include "common/memory.cuh"
#include "common/warp.cuh"

namespace scan {

/// One warp posts this tile's total, and returns the total of the tiles before it. `tree` holds a mailbox for
/// each tile, then for each group of 32, and so on.
template <class T>
__device__ __forceinline__ T exchange_totals(Mailbox<T>* tree, unsigned tile, unsigned tiles, T total) {
  T before = 0;
  bool completes_node = true;
  for (unsigned node = tile, nodes = tiles; nodes > 1; node /= warp_size) {
    if (completes_node && lane_id() == 0) tree[node].post(total);
    const int earlier_siblings = int(node % warp_size);
    const Mailbox<T>* siblings = tree + node - earlier_siblings;
    const T sum = warp_sum(lane_id() < earlier_siblings ? siblings[lane_id()].wait() : T(0));

    before += sum;
    total += sum;
    completes_node = completes_node && earlier_siblings == warp_size - 1;
    tree += nodes;
    nodes = ceil_div<unsigned>(nodes, warp_size);
  }
  return before;
}

/// Starts loading the vector at `first`, of which only `count` elements may exist.
template <class T>
__device__ __forceinline__ void fetch_vector(Vector<T>& to, const T* first, int count) {
  if (count >= Vector<T>::size) return copy_async(to, vector_at(*first));
  for (int i = 0; i < Vector<T>::size; ++i) to[i] = i < count ? first[i] : T(0);
}

template <class T>
__device__ __forceinline__ void commit_vector(const Vector<T>& from, T* first, int count) {
  if (count >= Vector<T>::size) return store_streaming(vector_at(*first), from);
#pragma unroll
  for (int i = 0; i < Vector<T>::size; ++i) {
    if (i < count) first[i] = from[i];
  }
}

template <class T>
__device__ __forceinline__ T sum_of(Vector<T> vector) {
  return (vector[0] + vector[1]) + (vector[2] + vector[3]);
}

/// Each warp owns `rows` consecutive rows of 32 vectors. `state` starts zeroed, unless there is only one
/// tile: its first word counts tickets, and the rest is the tree.
template <class T, int block, int rows, bool exclusive>
__global__ void __launch_bounds__(block)
    tuned(const T* values, T* out, Index n, unsigned long long* state, Index ahead) {
  constexpr int lanes = Vector<T>::size;
  constexpr int row_size = warp_size * lanes;
  constexpr int tile_size = block * rows * lanes;
  constexpr int line_size = 128 / sizeof(T);
  __shared__ unsigned ticket;
  __shared__ T tile_offset;
  // A thread reads back only what it parked itself, so no barrier guards this.
  auto& parked = dynamic_shared<Vector<T>[rows][block]>();

  const Index upcoming = Index(blockIdx.x) * tile_size + ahead;
  for (int i = int(threadIdx.x) * line_size; i < tile_size && upcoming + i < n; i += block * line_size) {
    prefetch_line(values + upcoming + i);
  }

  if (threadIdx.x == 0) ticket = gridDim.x == 1 ? 0 : unsigned(atomicAdd(state, 1ULL));
  __syncthreads();  // The ticket is drawn before anyone reads it.
  const unsigned tile = ticket;
  const Index first = Index(tile) * tile_size + (warp_id() * rows * row_size + lane_id() * lanes);
  const int left = int(min(n - first, Index(tile_size)));

#pragma unroll
  for (int row = 0; row < rows; ++row) {
    fetch_vector(parked[row][threadIdx.x], values + first + row * row_size, left - row * row_size);
  }
  wait_for_copies();

  T thread_total = 0;
#pragma unroll
  for (int row = 0; row < rows; ++row) thread_total += sum_of(parked[row][threadIdx.x]);
  const Prefix<T> warps = prefix_of_warps<block>(warp_sum(thread_total));

  if (warp_id() == 0) {
    const T before = exchange_totals(reinterpret_cast<Mailbox<T>*>(state + 1), tile, gridDim.x, warps.total);
    if (lane_id() == 0) tile_offset = before;
  }

  // The offsets within the tile need no other block, so the other warps work them out during the exchange.
  T offsets[rows];
  T row_offset = warps.before;
#pragma unroll
  for (int row = 0; row < rows; ++row) {
    const Prefix<T> prefix = warp_prefix(sum_of(parked[row][threadIdx.x]));
    offsets[row] = row_offset + prefix.before;
    row_offset += prefix.total;
  }
  __syncthreads();  // The tile's offset is there before anyone adds it.

#pragma unroll
  for (int row = 0; row < rows; ++row) {
    const Vector<T> items = parked[row][threadIdx.x];
    Vector<T> sums;
    T running = offsets[row];
#pragma unroll
    for (int i = 0; i < lanes; ++i) {
      sums[i] = tile_offset + (exclusive ? running : running + items[i]);
      running += items[i];
    }
    commit_vector(sums, out + first + row * row_size, left - row * row_size);
  }
}

}  // namespace scan
