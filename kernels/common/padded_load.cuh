// Loads for tiles that may reach past the end of an input, which the kernel does not write.
#pragma once

#include "common/memory.cuh"

#define WARPSWEEP_LOAD_IF(instruction)                                  \
  asm("{.reg .pred p; setp.ne.b32 p, %4, 0; @p " instruction ", [%5];}" \
      : "+f"(items[0]), "+f"(items[1]), "+f"(items[2]), "+f"(items[3])  \
      : "r"(int(exists)), "l"(first))
#define WARPSWEEP_LOAD_VECTOR_IF(load)                        \
  if (width == 1) WARPSWEEP_LOAD_IF(load ".f32 %0");          \
  if (width == 2) WARPSWEEP_LOAD_IF(load ".v2.f32 {%0, %1}"); \
  if (width == 4) WARPSWEEP_LOAD_IF(load ".v4.f32 {%0, %1, %2, %3}")

/// With `none`, caches let the data go first. With `likely`, they keep it as usual.
enum class Reuse { none, likely };

/// The aligned vector of 1, 2 or 4 floats at `first`, or zeros unless it `exists`. There is no branch, which
/// would make the next load wait for this one.
template <int width, Reuse reuse>
__device__ __forceinline__ Vector<float, width> load_or_zero(bool exists, const float* first) {
  Vector<float, width> vector{};
#ifdef __CUDA_ARCH__
  float items[4] = {};
  if constexpr (reuse == Reuse::none) {
    WARPSWEEP_LOAD_VECTOR_IF("ld.global.cs");
  } else {
    WARPSWEEP_LOAD_VECTOR_IF("ld.global.nc");
  }
#pragma unroll
  for (int i = 0; i < width; ++i) vector[i] = items[i];
#else
  if (exists) vector = vector_at<sizeof vector>(*first);
#endif
  return vector;
}

#undef WARPSWEEP_LOAD_VECTOR_IF
#undef WARPSWEEP_LOAD_IF
