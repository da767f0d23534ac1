#pragma once

#include "tests/tools/mistakes/swapped_kernel.hpp"

namespace warpsweep {

inline void plant_sobel(Catalog& catalog) {
  plant_in_place_of(*find_named(catalog, "sobel"), "shared", "tile_indexed_globally");
}

}  // namespace warpsweep
