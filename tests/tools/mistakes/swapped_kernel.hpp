#pragma once

#include "harness/catalog/algorithm.hpp"
#include "harness/support/installation.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {

/// Adds a variant with the plan and usual params of `original`, whose launches run the kernel `mistake` from
/// tests/tools/mistakes/<algorithm>.cuh instead.
inline void plant_in_place_of(Algorithm& algorithm, const std::string& original, const std::string& mistake) {
  Variant variant = *find_named(algorithm.variants, original);
  variant.name = mistake;
  for (Param& param : variant.params) param.sweep.resize(1);
  variant.plan = [right_plan = variant.plan, family = algorithm.name, mistake](const Request& request) {
    Plan plan = right_plan(request);
    plan.source = installation::root() / "tests/tools/mistakes" / (family + ".cuh");
    const std::string name = family + "::" + mistake;
    for (Step& step : plan.steps) {
      std::string& kernel = std::get<Launch>(step).kernel;
      kernel.replace(0, kernel.find('<'), name);
    }
    return plan;
  };
  algorithm.add(std::move(variant));
}

}  // namespace warpsweep
