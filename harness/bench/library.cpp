#include "harness/bench/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "harness/support/errors.hpp"
#include "harness/support/installation.hpp"

namespace warpsweep {

std::unique_ptr<BenchLibrary> load_bench_library(const std::vector<std::string>& flags) {
  const Path path = installation::helper("google_benchmark.so");
  if (!exists(path)) {
    throw InputError(
        "bench needs Google Benchmark 1.7.1 or later, which this build did not find; install it "
        "(libbenchmark-dev) and run scripts/setup again");
  }
  void* module = dlopen(path.c_str(), RTLD_NOW);
  void* entry = module != nullptr ? dlsym(module, "warpsweep_bench_library") : nullptr;
  if (entry == nullptr) {
    throw InputError(fmt::format("cannot load Google Benchmark: {}; build again on this machine", dlerror()));
  }
  return std::unique_ptr<BenchLibrary>(reinterpret_cast<decltype(&warpsweep_bench_library)>(entry)(flags));
}

}  // namespace warpsweep
