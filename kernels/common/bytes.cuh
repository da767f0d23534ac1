// Rows of bytes, 16 at a time. A row of an image may start at any byte, but a wide access must be aligned. So
// memory is accessed in aligned vectors, and the bytes are shifted into place in registers.
#pragma once

#include "common/memory.cuh"
#include "common/warp.cuh"

using Byte = unsigned char;

/// 16 bytes as four words. The first byte is the lowest of word 0.
using Bytes = Vector<unsigned>;

/// How far `address` lies past a multiple of 16.
__device__ __forceinline__ int misalignment(const void* address) {
  return int(reinterpret_cast<size_t>(address) % sizeof(Bytes));
}

template <class T>
__device__ __forceinline__ T* align_down(T* address) {
  return reinterpret_cast<T*>(reinterpret_cast<size_t>(address) & -sizeof(Bytes));
}

/// Bytes 0 and 2, or 1 and 3, of a word, each in a 16-bit half.
__device__ __forceinline__ unsigned even_bytes(unsigned word) { return word & 0x00ff00ff; }
__device__ __forceinline__ unsigned odd_bytes(unsigned word) { return __byte_perm(word, 0, 0x4341); }

/// Adds each of the four `bytes`, times the signed byte in the same place of `weights`, to `sum`.
__device__ __forceinline__ unsigned add_weighted_bytes(unsigned sum, unsigned bytes, unsigned weights) {
#ifdef __CUDA_ARCH__
  asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(bytes), "r"(weights));
#else
  for (int i = 0; i < 32; i += 8) sum += Byte(bytes >> i) * static_cast<signed char>(weights >> i);
#endif
  return sum;
}

/// The 16 bytes that start `offset` bytes into `low` and run on into `high`. The offset is 0 to 15.
__device__ __forceinline__ Bytes shift_bytes(const Bytes& low, const Bytes& high, int offset) {
  // Registers cannot be indexed, so whole words move in two rounds of selects.
  unsigned words[8] = {low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]};
#pragma unroll
  for (int i = 0; i < 6; ++i) words[i] = (offset & 8) != 0 ? words[i + 2] : words[i];
#pragma unroll
  for (int i = 0; i < 5; ++i) words[i] = (offset & 4) != 0 ? words[i + 1] : words[i];
  Bytes shifted;
#pragma unroll
  for (int i = 0; i < 4; ++i) shifted[i] = __funnelshift_r(words[i], words[i + 1], 8 * offset);
  return shifted;
}

/// The 16 bytes that end `offset` bytes before the end of `high`. The offset is 0 to 15.
__device__ __forceinline__ Bytes shift_bytes_back(const Bytes& low, const Bytes& high, int offset) {
  unsigned words[8] = {low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]};
#pragma unroll
  for (int i = 7; i > 1; --i) words[i] = (offset & 8) != 0 ? words[i - 2] : words[i];
#pragma unroll
  for (int i = 7; i > 2; --i) words[i] = (offset & 4) != 0 ? words[i - 1] : words[i];
  Bytes shifted;
#pragma unroll
  for (int i = 0; i < 4; ++i) shifted[i] = __funnelshift_l(words[i + 3], words[i + 4], 8 * offset);
  return shifted;
}

/// The bytes of lane `source`. All lanes must call.
__device__ __forceinline__ Bytes bytes_of_lane(Bytes bytes, int source) {
#pragma unroll
  for (int i = 0; i < 4; ++i) bytes[i] = __shfl_sync(whole_warp, bytes[i], source);
  return bytes;
}

/// The vector at `first`, which must be aligned, in a buffer that the kernel does not write.
__device__ __forceinline__ Bytes load_aligned(const Byte* first) {
  const uint4 words = __ldg(reinterpret_cast<const uint4*>(first));
  return {words.x, words.y, words.z, words.w};
}

/// The same near the ends of the buffer from `begin` to `end`. Bytes outside it are zero, and are not read.
__device__ __forceinline__ Bytes load_aligned(const Byte* first, const Byte* begin, const Byte* end) {
  if (first >= begin && first + sizeof(Bytes) <= end) return load_aligned(first);
  Bytes bytes{};
  if (first < begin) return bytes;
#pragma unroll
  for (int i = 0; i < 15; ++i) {
    if (first + i < end) bytes[i / 4] |= unsigned(first[i]) << (i % 4 * 8);
  }
  return bytes;
}

/// The 16 bytes at any address. Without `bounds`, both aligned vectors around them must lie in the buffer.
template <class... Bounds>
__device__ __forceinline__ Bytes load_unaligned(const Byte* first, Bounds... bounds) {
  const int offset = misalignment(first);
  return shift_bytes(load_aligned(first - offset, bounds...),
                     load_aligned(first - offset + sizeof(Bytes), bounds...), offset);
}

/// Stores bytes `from` up to `to` of a vector whose byte 0 belongs at the aligned address `first`. The range
/// may be empty, or reach past the vector.
__device__ __forceinline__ void store_aligned(Byte* first, const Bytes& bytes, int from, int to) {
  if (from <= 0 && to >= 16) return store_streaming(*reinterpret_cast<Bytes*>(first), bytes);
  if (from >= 16 || to <= 0) return;
  const unsigned wanted = 0xffffU << max(from, 0) & ~(0xffffU << min(to, 16));
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    if ((wanted >> i & 1) != 0) first[i] = Byte(bytes[i / 4] >> (i % 4 * 8));
  }
}

/// A warp holds 512 consecutive bytes, 16 a lane, which belong at any address `first`. Stores those from
/// `from` up to `to`, which is at most 496. All lanes must call, with the same arguments but for `bytes`.
__device__ __forceinline__ void store_from_warp(Byte* first, const Bytes& bytes, int from, int to) {
  // Each lane stores the aligned vector that holds its first byte, and so starts with the lane before.
  const int offset = misalignment(first);
  const Bytes before = bytes_of_lane(bytes, lane_id() - 1);
  const int start = 16 * lane_id() - offset;
  store_aligned(first + start, shift_bytes_back(before, bytes, offset), from - start, to - start);
}
