#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "harness/support/files.hpp"

namespace warpsweep {

/// Compiled kernels on disk, by key. It only saves time: a damaged entry is a miss, and a folder that cannot
/// be written costs one warning.
class CompileCache {
 public:
  /// An empty path turns the cache off.
  explicit CompileCache(Path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, const std::string& binary);

 private:
  Path folder_;
  std::atomic<bool> warned_ = false;
};

}  // namespace warpsweep
