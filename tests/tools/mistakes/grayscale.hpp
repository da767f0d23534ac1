#pragma once

#include "tests/tools/mistakes/in_place_of_naive.hpp"

namespace warpsweep {

inline void plant_grayscale(Catalog& catalog) {
  plant_in_place_of_naive(*find_named(catalog, "grayscale"), "grayscale", "weight_in_integer");
  plant_in_place_of_naive(*find_named(catalog, "grayscale"), "grayscale", "red_and_blue_swapped");
}

}  // namespace warpsweep
