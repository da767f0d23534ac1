#pragma once

#include "harness/catalog/algorithm.hpp"
#include "harness/catalog/plan_shapes.hpp"

/// What blur's plans have in common.
namespace warpsweep::blurs {

/// The problem's BoxFilter, as kernels name it.
inline std::string filter_of(const Values& problem) {
  return instance("blur::BoxFilter", problem.integer("channels"), problem.integer("radius"),
                  "blur::Border::" + problem.text("border"));
}

/// The table is as divide_by_side() in blur/constant.cuh reads it.
inline void upload_reciprocals(Plan& plan, const Values& problem) {
  std::vector<std::uint32_t> reciprocals(2 * problem.integer("radius") + 2);
  for (std::uint32_t side = 1; side < reciprocals.size(); ++side) reciprocals[side] = UINT32_MAX / side;
  upload_table(plan, DType::u32, reciprocals);
}

}  // namespace warpsweep::blurs
