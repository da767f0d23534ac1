#include "harness/config/config.hpp"

#include "harness/config/points.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "variants/catalog.hpp"

void warpsweep::read_untrusted(std::string_view bytes) {
  // A config names files, and none outside the fuzzer's folder is to be opened.
  for (const char* path : {"\"/", "..", "\\/", "\\u002"}) {
    if (bytes.find(path) != std::string_view::npos) return;
  }
  static const Catalog catalog = builtin_catalog();
  const Config config = parse_config(catalog, std::string(bytes), "fuzzed.json", {});
  workload_of(config.sweeps, LabelFilter(""));
}
