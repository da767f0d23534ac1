// Describes a kernel's parameters as numbers, so that the harness can check a plan's arguments against them.
// It compiles under NVRTC and on the host, and so uses no standard header.
#pragma once

namespace warpsweep_abi {

/// A code is 16 * size + kind. A pointer has the size and kind of what it points to, plus `pointer`.
enum Kind : int { other = 0, signed_integer = 1, unsigned_integer = 2, real = 3, boolean = 4, pointer = 8 };

template <class T>
inline constexpr int kind_of = other;
template <>
inline constexpr int kind_of<bool> = boolean;
template <>
inline constexpr int kind_of<float> = real;
template <>
inline constexpr int kind_of<double> = real;
template <class T>
  requires(requires(T value) { value % value; } && !__is_class(T) && !__is_enum(T))
inline constexpr int kind_of<T> = T(-1) < T(1) ? signed_integer : unsigned_integer;

template <class T>
struct Code {
  static constexpr int value = 16 * int(sizeof(T)) + kind_of<T>;
};
template <>
struct Code<void> {
  static constexpr int value = 0;
};
template <class T>
struct Code<const T> : Code<T> {};
template <class T>
struct Code<volatile T> : Code<T> {};
template <class T>
struct Code<const volatile T> : Code<T> {};
template <class T>
struct Code<T* __restrict__> : Code<T*> {};
template <class T>
struct Code<T*> {
  static constexpr int value = Code<T>::value | pointer;
};

template <int... codes>
struct Codes {
  static constexpr int list[] = {codes..., -1};
};

template <class Kernel>
struct Signature;
template <class... Parameters>
struct Signature<void (*)(Parameters...)> {
  using Type = Codes<Code<Parameters>::value...>;
};

template <class Kernel>
using ParameterCodes = typename Signature<Kernel>::Type;

#ifdef __CUDACC__
/// NVRTC tells the mangled name of this variable, and the codes are spelled out in it.
template <class Codes>
__device__ char named_after;
#endif

}  // namespace warpsweep_abi
