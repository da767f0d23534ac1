#pragma once

#include <array>

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::grayscales {

/// Of red, green and blue, in units of 2^-16.
constexpr std::array<std::uint32_t, 3> weights{19595, 38470, 7471};

/// grayscale without its variants.
Algorithm problem();

}  // namespace warpsweep::grayscales
