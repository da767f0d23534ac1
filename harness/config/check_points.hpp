#pragma once

#include "harness/config/point.hpp"

namespace warpsweep {

/// Size 1, one either side of a tile, primes of a few tiles, and shapes that are thin but for one side.
std::vector<Dim3> shapes_around(Dim3 tile);

/// The points that `check` runs: every variant and case, at sizes around the tile that it plans on `device`.
std::vector<Point> check_points(const std::vector<const Algorithm*>& algorithms, const Device& device);

}  // namespace warpsweep
