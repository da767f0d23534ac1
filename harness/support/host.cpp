#include "harness/support/host.hpp"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "harness/support/files.hpp"

namespace warpsweep {
namespace {

int core_sharers = 1;

}  // namespace

int usable_cores() {
  cpu_set_t cores;
  const int all = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
  return std::max(all / core_sharers, 1);
}

void share_cores_among(int processes) { core_sharers = processes; }

double available_memory() {
  double bytes = std::numeric_limits<double>::infinity();
  std::ifstream summary("/proc/meminfo");
  for (std::string word; summary >> word;) {
    if (double kibibytes = 0; word == "MemAvailable:" && summary >> kibibytes) bytes = kibibytes * 1024;
  }
  // Containers and cluster jobs are limited by a control group, or by any group above it.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (Path group = line.substr(4);; group = group.parent_path()) {
      std::ifstream file("/sys/fs/cgroup" / group / "memory.max");
      if (double limit = 0; file >> limit) bytes = std::min(bytes, limit);
      if (group.empty()) break;
    }
  }
  return bytes;
}

}  // namespace warpsweep
