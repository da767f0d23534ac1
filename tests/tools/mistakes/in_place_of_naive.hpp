#pragma once

#include "harness/catalog/algorithm.hpp"
#include "harness/support/installation.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {

/// Adds the variant `name`: naive's one launch, but of mistakes::<name> from <family>.cuh in this folder.
inline void plant_in_place_of_naive(Algorithm& algorithm, const std::string& family,
                                    const std::string& name) {
  const Variant naive = *find_named(algorithm.variants, "naive");
  const auto plan = [=](const Request& request) {
    Plan result = naive.plan(request);
    result.source = installation::root() / "tests/tools/mistakes" / (family + ".cuh");
    std::string& kernel = std::get<Launch>(result.steps.front()).kernel;
    kernel.replace(0, kernel.find('<'), "mistakes::" + name);
    return result;
  };
  algorithm.add({.name = name, .params = {{"block", {256}}}, .plan = plan});
}

}  // namespace warpsweep
