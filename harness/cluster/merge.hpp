#pragma once

#include "harness/results/result_file.hpp"

namespace warpsweep {

struct Merged {
  ResultFile results;
  /// A line for the shards that are missing, and one for each file whose run was cut short.
  std::vector<std::string> gaps;
};

/// Joins the shards of one sweep, or else whole results that share no point, and ranks the points anew.
/// Throws InputError, naming the files, if they differ in their device, settings or sweep, or repeat a shard
/// or a point.
Merged merge_results(const std::vector<Path>& files);

}  // namespace warpsweep
