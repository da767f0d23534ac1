#include "harness/catalog/data.hpp"

namespace warpsweep {
namespace {

int random_sign(std::uint64_t bits) { return 1 - 2 * static_cast<int>(bits >> 63); }

}  // namespace

bool convert_elements(const Array& from, const Array& to) {
  return with_type(from.type, [&]<class From>(From) {
    return with_type(to.type, [&]<class To>(To) {
      To* converted = to.as<To>().data();
      bool is_exact = true;
      for (const From value : from.as<From>()) {
        *converted = nearest<To>(static_cast<double>(value));
        is_exact = is_exact && (static_cast<double>(*converted) == static_cast<double>(value) ||
                                std::isnan(static_cast<double>(*converted)));
        ++converted;
      }
      return is_exact;
    });
  });
}

void fill_random(const Array& array, Random random) {
  if (is_float(array.type)) {
    fill_with(array, [=](Index i) { return static_cast<double>(static_cast<Index>(random(i))) * 0x1p-63; });
  } else {
    fill_with(array, random);
  }
}

void fill_small_integers(const Array& array, Random random) {
  fill_with(array, [=](Index i) {
    const std::uint64_t bits = random(i);
    return random_sign(bits) * static_cast<int>(1 + (bits & 0xffffffff) % 3);
  });
}

double odd_16_bit_integer(std::uint64_t bits) {
  return random_sign(bits) * static_cast<int>((bits & 0xffff) | 0x8001);
}

}  // namespace warpsweep
