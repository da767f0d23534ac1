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

/// Stores a vector at `first`, which must be aligned.
__device__ __forceinline__ void store_aligned(Byte* first, const Bytes& bytes) {
  store_streaming(*reinterpret_cast<Bytes*>(first), bytes);
}

/// Stores only bytes `from` up to `to` of the vector. The range may be empty, or reach past the vector.
__device__ __forceinline__ void store_aligned(Byte* first, const Bytes& bytes, int from, int to) {
  if (from <= 0 && to >= 16) return store_aligned(first, bytes);
  if (from >= 16 || to <= 0) return;
  // A bit for each byte. L2 takes as long over one byte as over many, so whole words are stored as words.
  const unsigned wanted = 0xffffU << max(from, 0) & ~(0xffffU << min(to, 16));
  const unsigned whole_words = wanted & wanted >> 3 & 0x1111;
  const unsigned single_bytes = wanted - whole_words * 0xf;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if ((whole_words >> 4 * i & 1) != 0) reinterpret_cast<unsigned*>(first)[i] = bytes[i];
  }
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    if ((single_bytes >> i & 1) != 0) first[i] = Byte(bytes[i / 4] >> (i % 4 * 8));
  }
}
