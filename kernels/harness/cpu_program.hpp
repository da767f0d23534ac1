// What a user's file gets on the cpu backend beyond cpu_prelude.hpp: what nvcc provides without being asked.
#pragma once

#define __assert_fail warpsweep_cpu_assert
#define __managed__
#define __noinline__

// What the file's __CUDACC__ and __CUDA_ARCH__ are rewritten to. The system's headers must not see those.
#define WARPSWEEP_CUDACC 1
#define WARPSWEEP_CUDA_ARCH 900

// As in cpu_prelude.hpp, but in a way that <cstring> can live with.
#define WARPSWEEP_HAS_MEMCPY
extern "C" void* memcpy(void* to, const void* from, unsigned long bytes) noexcept
    __asm__("warpsweep_cpu_copy");

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "harness/cpu_groups.hpp"
#include "harness/cpu_intrinsics.hpp"
#include "harness/cpu_runtime.hpp"
#include "harness/struct_fields.cuh"

/// What every `extern __shared__` array stands for. The backend knows it by this name, and holds a launch to
/// the bytes that it asks for.
__shared__ char warpsweep_dynamic_shared[227 * 1024];  // NOLINT(misc-definitions-in-headers)

namespace warpsweep_cpu {

/// Initializes the reference that an `extern __shared__` array in a function is rewritten to.
struct DynamicShared {
  template <class Array>
  operator Array&() const {
    return *reinterpret_cast<Array*>(warpsweep_dynamic_shared);
  }
};

}  // namespace warpsweep_cpu
