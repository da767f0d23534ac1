#pragma once

#include "harness/config/sweep.hpp"

namespace warpsweep {

/// The points that `check CONFIG` runs, smallest first: the config's own variants, or all that it names if it
/// defines none, at awkward sizes that they are meant for. Throws InputError.
std::vector<Point> check_points(const std::vector<Sweep>& sweeps);

}  // namespace warpsweep
