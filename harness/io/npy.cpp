#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "harness/io/encode.hpp"
#include "harness/io/numbers.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t most_dimensions = 32;

/// The header is a Python dict. This is the text of one value in it: a tuple, a string or a word.
std::string_view npy_field(std::string_view header, const std::string& key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) throw InputError("the .npy header has no " + key);
  const std::string_view rest = trim(header.substr(colon + 1));
  if (rest.starts_with('(')) return rest.substr(1, rest.find(')') - 1);
  if (rest.starts_with('\'') || rest.starts_with('"')) return rest.substr(1, rest.find(rest[0], 1) - 1);
  return rest.substr(0, rest.find_first_of(",} "));
}

std::vector<Index> npy_shape(std::string_view header) {
  std::vector<Index> shape;
  for (const std::string& part : split(npy_field(header, "shape"), ',')) {
    const std::string_view digits = trim(part);
    if (digits.empty()) continue;
    Index& side = shape.emplace_back();
    if (std::from_chars(digits.begin(), digits.end(), side).ec != std::errc{} || side < 0 ||
        shape.size() > most_dimensions) {
      throw InputError("the .npy header has a bad shape");
    }
  }
  return shape;
}

struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double size = exponent == 0   ? std::ldexp(fraction, -24)
                        : exponent < 31 ? std::ldexp(1024 + fraction, exponent - 25)
                        : fraction == 0 ? INFINITY
                                        : NAN;
    return bits >> 15 != 0 ? -size : size;
  }
};

struct NpyData {
  std::string_view bytes;
  std::vector<Index> shape;
  bool is_big_endian;
  bool is_fortran_order;

  Index stored_position(Index position) const {
    Index stored = 0;
    for (auto side = shape.rbegin(); side != shape.rend(); position /= *side++)
      stored = stored * *side + position % *side;
    return stored;
  }

  template <class T>
  Numbers as() const {
    Index wanted = sizeof(T);
    bool overflowed = false;
    for (const Index side : shape) overflowed = __builtin_mul_overflow(wanted, side, &wanted) || overflowed;
    if (overflowed || wanted > std::ssize(bytes)) {
      throw InputError(
          fmt::format("the .npy file is truncated: its shape is ({}), but it has only {} bytes of data",
                      fmt::join(shape, ", "), bytes.size()));
    }
    return {shape, [data = *this](Index first, std::span<double> values) {
              for (double& value : values) {
                std::array<char, sizeof(T)> raw;
                const Index position = data.is_fortran_order ? data.stored_position(first++) : first++;
                std::memcpy(raw.data(), data.bytes.data() + position * sizeof(T), sizeof(T));
                if (data.is_big_endian) std::ranges::reverse(raw);
                value = static_cast<double>(std::bit_cast<T>(raw));
              }
            }};
  }
};

}  // namespace

Numbers decode_npy(std::string_view bytes) {
  const auto need = [&](std::size_t count) {
    if (bytes.size() < count) throw InputError("the .npy file is truncated within its header");
  };
  need(12);
  const std::size_t header_start = bytes[6] == 1 ? 10 : 12;
  std::uint32_t header_bytes = 0;
  std::memcpy(&header_bytes, bytes.data() + 8, header_start - 8);
  need(header_start + header_bytes);
  const std::string_view header = bytes.substr(header_start, header_bytes);

  const std::string_view type = npy_field(header, "descr");
  const NpyData data{bytes.substr(header_start + header_bytes), npy_shape(header), type.starts_with('>'),
                     npy_field(header, "fortran_order") == "True"};
  const std::string_view kind = type.substr(std::min(type.find_first_not_of("<>|="), type.size()));
  if (kind == "u1" || kind == "b1") return data.as<std::uint8_t>();
  if (kind == "u2") return data.as<std::uint16_t>();
  if (kind == "u4") return data.as<std::uint32_t>();
  if (kind == "u8") return data.as<std::uint64_t>();
  if (kind == "i1") return data.as<std::int8_t>();
  if (kind == "i2") return data.as<std::int16_t>();
  if (kind == "i4") return data.as<std::int32_t>();
  if (kind == "i8") return data.as<std::int64_t>();
  if (kind == "f2") return data.as<Half>();
  if (kind == "f4") return data.as<float>();
  if (kind == "f8") return data.as<double>();
  throw InputError(
      fmt::format("the .npy type {} is none of the bool, integer and float types", printable(type)));
}

void encode_npy(const Array& array, const std::vector<Index>& shape, AtomicFile& file) {
  std::string header = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({},), }}",
                                   to_string(array.type)[0], size_of(array.type), fmt::join(shape, ", "));
  header.append(63 - (10 + header.size()) % 64, ' ') += '\n';
  file.write(std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header);
  file.write({static_cast<const char*>(array.data), static_cast<std::size_t>(array.bytes())});
}

}  // namespace warpsweep
