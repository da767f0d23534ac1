// The part of CUDA's types and functions that only users' files need. The fast intrinsics are as accurate
// here as the plain functions.
#pragma once

#include <math.h>

#include "harness/cpu_prelude.hpp"

WARPSWEEP_VECTORS(char, signed char)
WARPSWEEP_VECTORS(short, short)
WARPSWEEP_VECTORS(ushort, unsigned short)
WARPSWEEP_VECTORS(long, long)
WARPSWEEP_VECTORS(ulong, unsigned long)
WARPSWEEP_VECTORS(longlong, long long)
WARPSWEEP_VECTORS(ulonglong, unsigned long long)

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 sides) : x(sides.x), y(sides.y), z(sides.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

constexpr int warpSize = 32;

// The C library declares these names for its own use, and does not export them.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __sincosf sincosf

inline float rsqrtf(float x) noexcept { return 1 / sqrtf(x); }
inline double rsqrt(double x) noexcept { return 1 / sqrt(x); }
inline float rcbrtf(float x) { return 1 / cbrtf(x); }
inline float sinpif(float x) noexcept { return float(sin(M_PI * x)); }
inline float cospif(float x) noexcept { return float(cos(M_PI * x)); }
inline float normcdff(float x) { return float(erfc(-x * M_SQRT1_2) / 2); }
inline float norm3df(float x, float y, float z) { return hypotf(hypotf(x, y), z); }
inline float fdividef(float a, float b) { return a / b; }
inline float __fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __frsqrt_rn(float x) { return float(rsqrt(x)); }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }

inline int __float2int_rz(float x) { return int(x); }
inline int __float2int_rd(float x) { return int(floorf(x)); }
inline int __float2int_ru(float x) { return int(ceilf(x)); }
inline unsigned __float2uint_rn(float x) { return unsigned(rintf(fmaxf(x, 0))); }
inline unsigned __float2uint_rz(float x) { return unsigned(fmaxf(x, 0)); }
inline float __int2float_rn(int x) { return float(x); }
inline float __uint2float_rn(unsigned x) { return float(x); }
inline float __double2float_rn(double x) { return float(x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }

inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline int __mul24(int a, int b) { return int(unsigned(a << 8 >> 8) * unsigned(b << 8 >> 8)); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mulhi(int a, int b) { return int(static_cast<long long>(a) * b >> 32); }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + unsigned(max(a, b)) - unsigned(min(a, b)); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline unsigned __brev(unsigned bits) {
  unsigned reversed = 0;
  for (int i = 0; i < 32; ++i) reversed |= (bits >> i & 1) << (31 - i);
  return reversed;
}

#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg
#define __stcg __stcs
#define __stwt __stcs
#define __threadfence_block __threadfence
#define __threadfence_system __threadfence
#define atomicAdd_block atomicAdd
#define atomicAdd_system atomicAdd

/// The lanes that have not ended. So it must not be called where a warp has diverged.
WARPSWEEP_IN_PLACE unsigned __activemask() { return __ballot_sync(0xffffffff, 1); }
