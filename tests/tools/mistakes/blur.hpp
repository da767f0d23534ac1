#pragma once

#include "tests/tools/mistakes/swapped_kernel.hpp"

namespace warpsweep {

inline void plant_blur(Catalog& catalog) {
  plant_in_place_of(*find_named(catalog, "blur"), "shared", "halo_not_loaded");
}

}  // namespace warpsweep
