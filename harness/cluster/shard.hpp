#pragma once

#include "harness/config/config.hpp"
#include "harness/config/points.hpp"

namespace warpsweep {

constexpr int most_shards = 10000;

/// One of the parts of a sweep that run apart. It is "shard" in a result's context.
struct Shard {
  int index = 0;
  int count = 1;
  /// From identity_of(): the same in all shards of one sweep.
  std::string sweep = {};
};

/// Reads "I/N". Throws InputError.
Shard parse_shard(const std::string& text);

/// A digest of the config, its points, its searches, and the contents of the files that it names. It does
/// not depend on the folder that they are in.
std::string identity_of(const Config& config, const Workload& whole);

/// The shard's part, which may be empty. The division depends on nothing but `whole` and the count.
Workload part_of(const Workload& whole, const Shard& shard);

void to_json(Json& json, const Shard& shard);
/// Throws InputError or Json::exception.
void from_json(const Json& json, Shard& shard);

}  // namespace warpsweep
