#pragma once

#include <vector>

namespace warpsweep {

/// Whether L2 is emptied before each sample.
enum class Cache { cold, hot };

inline const char* name_of(Cache cache) { return cache == Cache::hot ? "hot" : "cold"; }

/// What a problem costs outside its kernels, each measured once.
struct HostTimes {
  double reference_us = 0;
  /// Between pageable host memory and the GPU: all inputs, and the output.
  double upload_us = 0;
  double download_us = 0;
};

/// The samples of one point.
struct Timing {
  std::vector<double> samples_us;
  double clock_mhz = 0;
  /// Whether launches were queued behind the gate, so that the host's launch latency is not in the samples.
  bool gated = true;
};

}  // namespace warpsweep
