#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "harness/catalog/values.hpp"

namespace warpsweep {

/// u64 is for scratch buffers only.
enum class DType { u8, u16, u32, i32, u64, f32, f64 };

/// Calls `function` with a zero of the C++ type that `type` stands for.
template <class Function>
decltype(auto) with_type(DType type, Function&& function) {
  switch (type) {
    case DType::u8:
      return function(std::uint8_t{});
    case DType::u16:
      return function(std::uint16_t{});
    case DType::u32:
      return function(std::uint32_t{});
    case DType::i32:
      return function(std::int32_t{});
    case DType::u64:
      return function(std::uint64_t{});
    case DType::f32:
      return function(float{});
    case DType::f64:
      break;
  }
  return function(double{});
}

inline Index size_of(DType type) {
  return with_type(type, [](auto zero) { return static_cast<Index>(sizeof zero); });
}
inline bool is_float(DType type) { return type == DType::f32 || type == DType::f64; }

/// "f32".
std::string to_string(DType type);
/// "float", as a kernel spells it.
std::string cuda_name(DType type);
/// The type of that name, such as "f32", if there is one.
std::optional<DType> dtype_named(std::string_view name);
/// The type that a problem's `dtype` key names.
DType dtype_of(const Values& problem);

/// What a file for an input must hold.
enum class Content { numbers, sorted_numbers, any_bytes };

/// A named, typed, row-major array that a plan works on.
struct Buffer {
  std::string name;
  DType type = DType::f32;
  std::vector<Index> shape;
  /// For an input, the problem key behind each side, or "" where the side is fixed. A file's shape sets these
  /// keys.
  std::vector<std::string> axes = {};
  Content content = Content::numbers;
  /// Whether a matrix is stored column by column. Its shape, and a file for it, are as for any other.
  bool column_major = false;
  /// The elements from one row to the next on the device, where rows are padded. Host arrays never are.
  Index pitch = 0;

  Index count() const;
  Index bytes() const { return count() * size_of(type); }
  /// The elements that it takes on the device.
  Index padded_count() const { return pitch == 0 ? count() : count() / shape.back() * pitch; }
};

/// An input whose sides are the values of the problem keys `axes`, outermost first.
Buffer input_buffer(std::string name, DType type, const Values& problem, std::vector<std::string> axes);

/// Typed elements in host memory that someone else owns.
struct Array {
  DType type = DType::f32;
  void* data = nullptr;
  Index count = 0;

  Index bytes() const { return count * size_of(type); }

  template <class T>
  std::span<T> as() const {
    if (static_cast<Index>(sizeof(T)) != size_of(type) || std::is_floating_point_v<T> != is_float(type)) {
      throw std::logic_error("an array of " + to_string(type) + " was read as another type");
    }
    return {static_cast<T*>(data), static_cast<std::size_t>(count)};
  }
};

}  // namespace warpsweep
