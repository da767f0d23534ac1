#include "harness/catalog/buffer.hpp"

#include <fmt/format.h>

#include <array>

#include "harness/support/errors.hpp"

namespace warpsweep {
namespace {

struct TypeNames {
  const char* key;
  const char* cuda;
};

// In the order of DType.
constexpr std::array<TypeNames, 7> type_names{{{"u8", "unsigned char"},
                                               {"u16", "unsigned short"},
                                               {"u32", "unsigned"},
                                               {"i32", "int"},
                                               {"u64", "unsigned long long"},
                                               {"f32", "float"},
                                               {"f64", "double"}}};

}  // namespace

std::string to_string(DType type) { return type_names.at(static_cast<std::size_t>(type)).key; }

std::string cuda_name(DType type) { return type_names.at(static_cast<std::size_t>(type)).cuda; }

std::optional<DType> dtype_named(std::string_view name) {
  for (std::size_t i = 0; i < type_names.size(); ++i) {
    if (name == type_names[i].key) return static_cast<DType>(i);
  }
  return std::nullopt;
}

DType dtype_of(const Values& problem) {
  if (const auto type = dtype_named(problem.text("dtype"))) return *type;
  throw std::logic_error("no type is named " + problem.text("dtype"));
}

Index Buffer::count() const {
  constexpr Index limit = Index{1} << 48;
  Index total = 1;
  for (const Index side : shape) {
    if (__builtin_mul_overflow(total, side, &total) || total > limit) {
      throw InputError(
          fmt::format("{} would be {} elements, past the limit of 2^48", name, fmt::join(shape, " x ")));
    }
  }
  return total;
}

Buffer input_buffer(std::string name, DType type, const Values& problem, std::vector<std::string> axes) {
  std::vector<Index> shape;
  shape.reserve(axes.size());
  for (const std::string& axis : axes) shape.push_back(problem.integer(axis));
  return {std::move(name), type, std::move(shape), std::move(axes)};
}

}  // namespace warpsweep
