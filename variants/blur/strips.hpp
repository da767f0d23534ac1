#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::blurs {

/// An image's strips, as kernels/blur/strip.cuh lays them out.
struct Strips {
  Index channels, radius, pitch, height;
  bool shrinks;
  /// Whether the image has work enough for every multiprocessor, even in wide strips.
  bool is_large;

  Index side() const { return 2 * radius + 1; }
  bool aligned() const { return pitch % 16 == 0; }

  /// Wider strips coalesce worse, but keep the halo of a wide window to under half of a warp. Unaligned
  /// rows take them sooner, since they cost one more load a strip, whatever its width.
  Index vectors() const {
    const Index window_bytes = side() * channels;
    if (window_bytes <= (is_large && !aligned() ? 128 : 192)) return 1;
    return window_bytes <= 400 ? 2 : 4;
  }
  Index span() const { return 16 * vectors(); }
  Index ring_bytes(Index threads) const { return threads * side() * span(); }

  Index halo_lanes() const { return ceil_div(side() * channels + 15, span()); }
  Index useful_lanes() const { return warp_threads - halo_lanes(); }

  /// A band starts on the left border, and ends once the outputs, which lag behind, have filled its rows.
  Index across() const {
    const Index reach = radius * channels;
    const Index lag = aligned() ? ceil_div(reach, Index{16}) * 16 : reach + 15;
    return ceil_div(reach, span()) + ceil_div(pitch + lag, span());
  }

  /// The strips whose loads stay within a row, if they are worth bands of their own.
  Index inner() const {
    const Index strips = (pitch - 16) / span();
    return (aligned() && vectors() == 1) || strips < 12 * halo_lanes() ? 0 : strips;
  }
  /// The rest. Both kinds repeat a halo of the other.
  Index outer() const { return inner() == 0 ? across() : across() - inner() + 2 * halo_lanes(); }
  /// Whether the outer strips are much of the work, in bands too short to be worth cutting again.
  bool is_narrow() const { return inner() == 0 || (inner() < 2 * warp_threads && radius <= 4); }
  /// The bands of outer strips beside one band of inner strips.
  Index outer_bands() const { return is_narrow() ? 1 : 2; }
};

}  // namespace warpsweep::blurs
