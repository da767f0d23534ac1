#pragma once

#include "harness/catalog/algorithm.hpp"
#include "harness/support/installation.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {

/// The plan of shared, with another kernel for the tiles.
inline void plant_scan(Catalog& catalog) {
  Algorithm& scan = *find_named(catalog, "scan");
  const auto plan = [shared = find_named(scan.variants, "shared")->plan](const Request& request) {
    Plan result = shared(request);
    result.source = installation::root() / "tests/tools/mistakes/scan.cuh";
    for (Step& step : result.steps) {
      std::string& kernel = std::get<Launch>(step).kernel;
      if (kernel.starts_with("scan::shared<"))
        kernel.replace(0, kernel.find('<'), "mistakes::totals_never_written");
    }
    return result;
  };
  scan.add({.name = "totals_never_written", .params = {{"block", {256}}}, .plan = plan});
}

}  // namespace warpsweep
