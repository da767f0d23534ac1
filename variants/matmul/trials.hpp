#pragma once

#include "harness/catalog/algorithm.hpp"
#include "variants/matmul/product.hpp"

namespace warpsweep::matmuls {

/// `first`, and then the exact trials of any product. In the last two, one input holds odd 16-bit integers,
/// and the other picks one of them for each output, so an input that lost bits shows.
inline std::vector<Trial> product_trials(Trial first, const Product& product) {
  const auto picking = [product](bool a_picks) {
    return [=](const std::vector<Array>& inputs, Random random) {
      const Array& picked = inputs[a_picks ? 1 : 0];
      const Array& picker = inputs[a_picks ? 0 : 1];
      fill_with(picked, [=](Index i) { return odd_16_bit_integer(random(i)); });
      fill_with(picker, [](Index) { return 0; });
      const Random choices = random.stream(0);
      const std::span<float> weights = picker.as<float>();
      for (Index line = 0; line < (a_picks ? product.m : product.n); ++line) {
        const std::uint64_t bits = choices(line);
        const Index term = static_cast<Index>(bits >> 1) % product.k;
        weights[a_picks ? line * product.k + term : product.b_index(term, line)] = bits % 2 == 0 ? 1 : -1;
      }
    };
  };
  return {std::move(first),
          small_integer_trial(),
          {"16-bit integers on the left", true, picking(false)},
          {"16-bit integers on the right", true, picking(true)}};
}

}  // namespace warpsweep::matmuls
