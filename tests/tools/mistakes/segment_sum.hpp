#pragma once

#include "tests/tools/mistakes/in_place_of_naive.hpp"

namespace warpsweep {

inline void plant_segment_sum(Catalog& catalog) {
  plant_in_place_of_naive(*find_named(catalog, "segment_sum"), "segment_sum", "accumulator_never_zeroed");
}

}  // namespace warpsweep
