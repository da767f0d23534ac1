// CUDA's keywords and built-ins in plain C++, so that the host compiler can build a kernel file as it is.
// Every compile reads this, so it includes no standard header.
#pragma once

#include "harness/cpu_abi.hpp"
#include "harness/cpu_math.hpp"
#include "harness/signature.cuh"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
// A host thread runs one block at a time, so what is local to it is shared by that block. The alignment is
// above any array's size, so an overrun lands in a gap.
#define __shared__ thread_local __align__(65536)

// No macros, since host code often has a blockDim of its own.
// NOLINTBEGIN(readability-identifier-naming)
extern __thread const uint3 threadIdx __asm__("warpsweep_cpu_thread_index");
extern __thread const uint3 blockIdx __asm__("warpsweep_cpu_block_index");
extern __thread const uint3 blockDim __asm__("warpsweep_cpu_block_size");
extern __thread const uint3 gridDim __asm__("warpsweep_cpu_grid_size");
// NOLINTEND(readability-identifier-naming)

// Inlined, so that a diagnosis can tell the places where a kernel calls it apart.
#define WARPSWEEP_IN_PLACE __attribute__((always_inline)) inline
#define WARPSWEEP_UNCHECKED __attribute__((no_sanitize("thread")))

namespace warpsweep_cpu {

/// Lanes shuffle within groups of `width`. One whose source lies outside its group keeps its value.
template <class T>
T shuffle(unsigned mask, T value, int source, int width) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  const bool in_group = source >= 0 && source / width == warpsweep_cpu_lane() / width;
  bits = warpsweep_cpu_exchange(mask, bits, in_group ? source : warpsweep_cpu_lane()).value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T, class Update>
WARPSWEEP_UNCHECKED T atomically(T* address, Update update) {
  T seen;
  __atomic_load(address, &seen, __ATOMIC_RELAXED);
  for (;;) {
    T wanted = update(seen);
    if (__atomic_compare_exchange(address, &seen, &wanted, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
      return seen;
    }
  }
}

template <auto kernel, class... Parameters>
WARPSWEEP_UNCHECKED constexpr KernelEntry entry_for(void (*)(Parameters...)) {
  // Braces, unlike a call's parentheses, take the arguments strictly from left to right.
  struct Call {
    WARPSWEEP_UNCHECKED explicit Call(const Parameters&... arguments) { kernel(arguments...); }
  };
  return []([[maybe_unused]] void** next)
             WARPSWEEP_UNCHECKED { Call{*static_cast<Parameters*>(*next++)...}; };
}

}  // namespace warpsweep_cpu

#ifndef WARPSWEEP_HAS_MEMCPY
inline void* memcpy(void* to, const void* from, size_t bytes) { return warpsweep_cpu_copy(to, from, bytes); }
#endif

inline void __trap() { __builtin_trap(); }
inline long long clock64() { return 0; }

WARPSWEEP_IN_PLACE void __syncthreads() { warpsweep_cpu_barrier(false); }
WARPSWEEP_IN_PLACE int __syncthreads_count(int vote) { return warpsweep_cpu_barrier(vote != 0); }
WARPSWEEP_IN_PLACE int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0 ? 1 : 0; }
WARPSWEEP_IN_PLACE int __syncthreads_and(int vote) {
  return __syncthreads_count(vote == 0 ? 1 : 0) == 0 ? 1 : 0;
}
WARPSWEEP_UNCHECKED inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __nanosleep(unsigned) { warpsweep_cpu_yield(); }

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return warpsweep_cpu_exchange(mask, vote != 0 ? 1 : 0, warpsweep_cpu_lane()).ballot;
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0 ? 1 : 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote == 0 ? 1 : 0) == 0 ? 1 : 0; }
inline void __syncwarp(unsigned mask = 0xffffffff) { warpsweep_cpu_sync_warp(mask); }

template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
  return warpsweep_cpu::shuffle(mask, value, warpsweep_cpu_lane() / width * width + (source & (width - 1)),
                                width);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = 32) {
  return warpsweep_cpu::shuffle(mask, value, warpsweep_cpu_lane() - int(distance), width);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = 32) {
  return warpsweep_cpu::shuffle(mask, value, warpsweep_cpu_lane() + int(distance), width);
}
/// Unlike the others, this may also read from an earlier group.
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flipped_bits, int width = 32) {
  const int source = warpsweep_cpu_lane() ^ flipped_bits;
  return warpsweep_cpu::shuffle(mask, value, source, source < warpsweep_cpu_lane() ? 32 : width);
}

#define WARPSWEEP_ATOMIC(name, expression)                                                            \
  template <class T, class Operand>                                                                   \
  WARPSWEEP_IN_PLACE T name(T* address, Operand operand) {                                            \
    warpsweep_cpu_note_atomic(address, sizeof(T));                                                    \
    const T value = T(operand);                                                                       \
    return warpsweep_cpu::atomically(address, [=]([[maybe_unused]] T old) { return T(expression); }); \
  }
WARPSWEEP_ATOMIC(atomicAdd, old + value)
WARPSWEEP_ATOMIC(atomicSub, old - value)
WARPSWEEP_ATOMIC(atomicExch, value)
WARPSWEEP_ATOMIC(atomicMin, min(old, value))
WARPSWEEP_ATOMIC(atomicMax, max(old, value))
WARPSWEEP_ATOMIC(atomicAnd, old& value)
WARPSWEEP_ATOMIC(atomicOr, old | value)
WARPSWEEP_ATOMIC(atomicXor, old ^ value)
WARPSWEEP_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
WARPSWEEP_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
#undef WARPSWEEP_ATOMIC

template <class T, class Wanted, class Operand>
WARPSWEEP_IN_PLACE T atomicCAS(T* address, Wanted wanted, Operand operand) {
  warpsweep_cpu_note_atomic(address, sizeof(T));
  return warpsweep_cpu::atomically(address, [=](T old) { return old == T(wanted) ? T(operand) : old; });
}
