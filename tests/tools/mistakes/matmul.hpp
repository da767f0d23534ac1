#pragma once

#include "harness/catalog/algorithm.hpp"
#include "harness/support/installation.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {

/// Adds the variant of matmul.cuh, which is launched as shared is.
inline void plant_matmul(Catalog& catalog) {
  Algorithm& algorithm = *find_named(catalog, "matmul");
  const auto plan = [shared = find_named(algorithm.variants, "shared")->plan](const Request& request) {
    Plan result = shared(request);
    result.source = installation::root() / "tests/tools/mistakes/matmul.cuh";
    std::string& kernel = std::get<Launch>(result.steps[0]).kernel;
    kernel.replace(0, kernel.find('<'), "matmul::refilled_without_barrier");
    return result;
  };
  algorithm.add({.name = "refilled_without_barrier", .params = {{"tile", {16}}}, .plan = plan});
}

}  // namespace warpsweep
