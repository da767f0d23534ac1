// The block and its tiles of <cooperative_groups.h>, for the cpu backend.
#pragma once

#include "harness/cpu_intrinsics.hpp"

namespace cooperative_groups {

struct thread_block {
  WARPSWEEP_IN_PLACE static void sync() { __syncthreads(); }
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_index() { return blockIdx; }
  static dim3 group_dim() { return blockDim; }
};

inline thread_block this_thread_block() { return {}; }

template <unsigned lanes>
struct thread_block_tile {
  static_assert(lanes <= 32, "the cpu backend has tiles of up to one warp");

  static constexpr unsigned size() { return lanes; }
  static constexpr unsigned num_threads() { return lanes; }
  static unsigned thread_rank() { return thread_block::thread_rank() % lanes; }
  static unsigned meta_group_rank() { return thread_block::thread_rank() / lanes; }
  static unsigned meta_group_size() { return (thread_block::size() + lanes - 1) / lanes; }
  static void sync() { __syncwarp(mask()); }
  static int any(int vote) { return __any_sync(mask(), vote); }
  static int all(int vote) { return __all_sync(mask(), vote); }
  static unsigned ballot(int vote) { return __ballot_sync(mask(), vote) >> first_lane(); }
  static auto shfl(auto value, int source) { return __shfl_sync(mask(), value, source, lanes); }
  static auto shfl_up(auto value, unsigned distance) {
    return __shfl_up_sync(mask(), value, distance, lanes);
  }
  static auto shfl_down(auto value, unsigned distance) {
    return __shfl_down_sync(mask(), value, distance, lanes);
  }
  static auto shfl_xor(auto value, int bits) { return __shfl_xor_sync(mask(), value, bits, lanes); }

 private:
  static unsigned first_lane() { return warpsweep_cpu_lane() / lanes * lanes; }
  static unsigned mask() { return 0xffffffff >> (32 - lanes) << first_lane(); }
};

template <unsigned lanes, class Parent>
thread_block_tile<lanes> tiled_partition(const Parent&) {
  return {};
}

template <class Group>
WARPSWEEP_IN_PLACE void sync(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
