#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::conv {

/// How the tuned kernel cuts a problem up. See conv/tuned.cuh.
struct Tiling {
  Dim3 block;
  /// The outputs of a thread.
  Dim3 patch;
  /// The taps that are unrolled.
  Dim3 brick;
  /// The taps for which the input is staged at one time.
  Dim3 slab;
  /// Whether the input is staged by whole vectors, which needs rows that start on one.
  bool copies_vectors = false;
  Index shared_bytes = 0;

  Dim3 tile() const { return {block.x * patch.x, block.y * patch.y, block.z * patch.z}; }
};

/// Chooses what the params leave to "auto".
Tiling choose_tiling(const Request& request);

}  // namespace warpsweep::conv
