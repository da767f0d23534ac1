// Operations that happen only if `wanted` is not zero, yet need no branch.
//
// An `if` around one cuts a loop's body in pieces, and the compiler then moves arithmetic into them,
// which serializes loads and costs registers. The address of an unwanted access may be anything.
#pragma once

#include "common/memory.cuh"

#define WARPSWEEP_IF_WANTED(instruction) "{.reg .pred p; setp.ne.b32 p, %0, 0; @p " instruction ";}"

/// Like store_streaming(). The kernel must not read `to` afterwards.
__device__ __forceinline__ void store_streaming_if(unsigned wanted, float* to, float value) {
#ifdef __CUDA_ARCH__
  asm volatile(WARPSWEEP_IF_WANTED("st.global.cs.f32 [%1], %2")::"r"(wanted), "l"(to), "f"(value));
#else
  if (wanted != 0) *to = value;
#endif
}
__device__ __forceinline__ void store_streaming_if(unsigned wanted, float* to, Vector<float> values) {
#ifdef __CUDA_ARCH__
  asm volatile(WARPSWEEP_IF_WANTED("st.global.cs.v4.f32 [%1], {%2, %3, %4, %5}")::"r"(wanted), "l"(to),
               "f"(values[0]), "f"(values[1]), "f"(values[2]), "f"(values[3]));
#else
  if (wanted != 0) vector_at(*to) = values;
#endif
}

/// Asks L2 to fetch `bytes`, a multiple of 16, from the last multiple of 16 at or before `first`. Only sm_90
/// and later can.
__device__ __forceinline__ void prefetch_bytes_if([[maybe_unused]] unsigned wanted,
                                                  [[maybe_unused]] const void* first,
                                                  [[maybe_unused]] int bytes) {
#if __CUDA_ARCH__ >= 900
  const auto address = reinterpret_cast<unsigned long long>(first) / 16 * 16;
  asm volatile(WARPSWEEP_IF_WANTED("cp.async.bulk.prefetch.L2.global [%1], %2")::"r"(wanted), "l"(address),
               "r"(bytes));
#endif
}

/// `wanted != 0 ? value : otherwise`, which the compiler cannot turn into a branch.
__device__ __forceinline__ float select_if(unsigned wanted, float value, float otherwise) {
#ifdef __CUDA_ARCH__
  float result;
  asm("{.reg .pred p; setp.ne.b32 p, %1, 0; selp.f32 %0, %2, %3, p;}"
      : "=f"(result)
      : "r"(wanted), "f"(value), "f"(otherwise));
  return result;
#else
  return wanted != 0 ? value : otherwise;
#endif
}

#undef WARPSWEEP_IF_WANTED
