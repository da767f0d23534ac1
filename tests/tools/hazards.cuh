// Kernels that change no output, each with one hazard for the cpu backend to diagnose. They run as 3 blocks
// of 64 threads, with 256 bytes of dynamic shared memory and 9 floats of input.
//
// A comment "at: NAME" marks the line that the diagnosis of NAME must name, and "and: NAME" its other party.
#pragma once

#include "common/memory.cuh"
#include "common/warp.cuh"

namespace planted {

/// Close to the hazards below, but right.
template <class = void>
__global__ void safe(const float* input) {
  __shared__ float tile[64];
  __shared__ unsigned char bytes[64];
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  tile[threadIdx.x] = input[8];
  bytes[threadIdx.x] = 1;
  __syncwarp();
  const float neighbour = tile[threadIdx.x ^ 1];
  __syncthreads();
  atomicAdd(&count, bytes[63 - threadIdx.x]);
  dynamic_shared<float[64]>()[threadIdx.x] = neighbour + tile[0];
  __syncthreads();
  if (threadIdx.x >= 32) return;
  tile[threadIdx.x] = warp_sum(float(count));
}

template <class = void>
__global__ void global_read(const float* input) {
  if (blockIdx.x < 2) return;
  [[maybe_unused]] const float unused = input[threadIdx.x];  // at: global_read
}

template <class = void>
__global__ void shared_write(const float*) {
  [[maybe_unused]] __shared__ float before[64], tile[64], after[64];
  before[threadIdx.x] = after[threadIdx.x] = 0;
  tile[threadIdx.x + 1] = 0;  // at: shared_write
}

template <class = void>
__global__ void shared_underrun(const float*) {
  __shared__ float tile[64];
  tile[threadIdx.x] = tile[int(threadIdx.x) - 1];  // at: shared_underrun
}

template <class = void>
__global__ void dynamic_shared_read(const float*) {
  float* tile = &dynamic_shared<float>();
  tile[threadIdx.x] = 0;
  tile[threadIdx.x] = tile[threadIdx.x == 5 ? 64 : threadIdx.x];  // at: dynamic_shared_read
}

template <class = void>
__global__ void read_after_write(const float*) {
  __shared__ float tile[64];
  tile[threadIdx.x] = 1;                                       // and: read_after_write
  if (threadIdx.x >= 32) tile[threadIdx.x] = tile[lane_id()];  // at: read_after_write
}

template <class = void>
__global__ void write_after_read(const float*) {
  __shared__ float tile[64];
  tile[threadIdx.x] = 1;
  __syncthreads();
  const float last = tile[63];  // and: write_after_read
  tile[threadIdx.x] = last;     // at: write_after_read
}

template <class = void>
__global__ void write_after_write(const float*) {
  [[maybe_unused]] __shared__ unsigned winner;
  winner = threadIdx.x;  // at: write_after_write, and: write_after_write
}

template <class = void>
__global__ void atomic_then_read(const float*) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, 1);                           // and: atomic_then_read
  if (threadIdx.x == 63 && count < 0) count = 0;  // at: atomic_then_read
}

/// A shuffle makes lanes meet, but CUDA does not promise that it orders their memory accesses.
template <class = void>
__global__ void warp_synchronous(const float*) {
  __shared__ volatile float tile[64];
  tile[threadIdx.x] = 1;  // and: warp_synchronous
  warp_sum(1);
  if (threadIdx.x == 0) tile[0] = tile[1];  // at: warp_synchronous
}

template <class = void>
__global__ void half_warp_synced(const float*) {
  __shared__ float tile[64];
  tile[threadIdx.x] = 1;  // and: half_warp_synced
  __syncwarp(lane_id() < 16 ? 0xffff : 0xffff0000);
  if (threadIdx.x == 0) tile[0] = tile[15] + tile[16];  // at: half_warp_synced
}

/// An earlier block's write does not count.
template <class = void>
__global__ void unwritten(const float*) {
  __shared__ float tile[64];
  if (blockIdx.x < 2 || threadIdx.x != 7) tile[threadIdx.x] = 1;
  __syncthreads();
  [[maybe_unused]] const float unused = tile[63 - threadIdx.x];  // at: unwritten
}

template <class = void>
__global__ void early_exit(const float*) {
  if (blockIdx.x == 1 && threadIdx.x >= 50) return;
  __syncthreads();  // at: early_exit
}

template <class = void>
__global__ void two_barriers(const float*) {
  if (threadIdx.x < 32) __syncthreads();   // and: two_barriers
  if (threadIdx.x >= 32) __syncthreads();  // at: two_barriers
}

template <class = void>
__global__ void partial_shuffle(const float*) {
  if (threadIdx.x == 0) warp_sum(1);  // at: partial_shuffle
  __syncthreads();
}

}  // namespace planted
