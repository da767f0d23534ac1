#pragma once

#include "tests/tools/mistakes/in_place_of_naive.hpp"

namespace warpsweep {

inline void plant_add(Catalog& catalog) {
  plant_in_place_of_naive(*find_named(catalog, "vector_add"), "add", "no_bounds_check");
}

}  // namespace warpsweep
