#include "harness/backend/compile_cache.hpp"

#include <fmt/core.h>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {

// An entry is the binary's digest, a line end, and the binary.

std::optional<std::string> CompileCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  try {
    const std::string entry = read_file(folder_ / key);
    std::string binary = entry.substr(entry.find('\n') + 1);
    if (entry.starts_with(digest(binary))) return binary;
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void CompileCache::store(const std::string& key, const std::string& binary) {
  if (folder_.empty()) return;
  try {
    create_directories(folder_);
    AtomicFile entry(folder_ / key);
    entry.write(digest(binary) + '\n' + binary);
    entry.commit();
  } catch (const std::runtime_error& error) {
    if (!warned_.exchange(true)) fmt::print(stderr, "warning: kernels are not cached: {}\n", error.what());
  }
}

}  // namespace warpsweep
