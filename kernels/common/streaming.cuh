// Accesses to data that a kernel reads or writes only once.
#pragma once

#include "common/memory.cuh"

/// Loads a vector of 16 bytes without keeping it in L1. A kernel that also writes much, such as an addition,
/// can be a few percent faster with plain loads.
template <class T>
__device__ __forceinline__ Vector<T> load_streaming(const Vector<T>& from) {
#ifdef __CUDA_ARCH__
  int4 words;
  asm volatile("ld.global.nc.L1::no_allocate.v4.s32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "l"(&from));
  return reinterpret_cast<const Vector<T>&>(words);
#else
  return from;
#endif
}

/// The same for the aligned vector at `first`, of which only `count` elements may exist. The others are not
/// read, and become `padding`. This branches, so whole tiles should take the form above.
template <class T>
__device__ __forceinline__ Vector<T> load_streaming(const T* first, int count, T padding = T(0)) {
  if (count >= Vector<T>::size) return load_streaming(vector_at(*first));
  Vector<T> vector;
#pragma unroll
  for (int i = 0; i < Vector<T>::size; ++i) vector[i] = i < count ? first[i] : padding;
  return vector;
}

/// store_streaming() for vectors of 4 or 8 bytes.
template <class T, int count>
  requires(count * sizeof(T) == 4 || count * sizeof(T) == 8)
__device__ __forceinline__ void store_streaming(Vector<T, count>& to, const Vector<T, count>& value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof value == 4) {
    __stcs(reinterpret_cast<int*>(&to), reinterpret_cast<const int&>(value));
  } else {
    __stcs(reinterpret_cast<int2*>(&to), reinterpret_cast<const int2&>(value));
  }
#else
  to = value;
#endif
}
