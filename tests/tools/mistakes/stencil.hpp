#pragma once

#include "tests/tools/mistakes/swapped_kernel.hpp"

namespace warpsweep {

inline void plant_stencil(Catalog& catalog) {
  plant_in_place_of(*find_named(catalog, "stencil"), "naive", "updated_in_place");
}

}  // namespace warpsweep
