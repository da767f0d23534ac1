#include <algorithm>
#include <bit>
#include <ranges>

#include "harness/catalog/plan_shapes.hpp"
#include "variants/catalog.hpp"
#include "variants/scan/launch.hpp"
#include "variants/scan/problem.hpp"
#include "variants/scan/tuned.hpp"

namespace warpsweep {
namespace scans {
namespace {

Plan naive_plan(const Request& request) {
  const Index n = request.problem.integer("n");
  const Index block = request.params.integer("block");
  const int passes = std::max(1, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n - 1))));
  Plan plan{.source = "scan/naive.cuh", .tile = {block}};
  ping_pong(plan, {"values"}, request.layout.output, passes, [&](int pass, Pointer from, Pointer to) {
    return Launch{instance("scan::naive", sum_type(request), block),
                  cover({n}, {block}),
                  {block},
                  {from, to, n, pass == 0 && is_exclusive(request), Index{1} << pass}};
  });
  return plan;
}

/// Adds `level.totals`, already scanned, to all of `sums` but its first tile.
using AddPass = void (*)(Plan&, const Request&, const Level& level, const Pointer& sums);

void add_from_global(Plan& plan, const Request& request, const Level& level, const Pointer& sums) {
  const Index block = request.params.integer("block");
  const Index tile = plan.tile.x;
  plan.steps.emplace_back(Launch{instance("scan::add_offsets", sum_type(request), block, tile),
                                 {level.blocks - 1},
                                 {block},
                                 {Pointer{sums.buffer, tile}, level.count - tile, level.totals}});
}

void add_from_constant(Plan& plan, const Request& request, const Level& level, const Pointer& sums) {
  const Index block = request.params.integer("block");
  constant_chunks(plan, sum_type(request), level.totals, level.blocks - 1, [&](Index first, Index count) {
    const Index start = (first + 1) * block;
    return Launch{instance("scan::add_constant_offsets", sum_type(request), block),
                  {count},
                  {block},
                  {Pointer{sums.buffer, start}, level.count - start}};
  });
}

struct Hierarchical {
  std::string kernel;
  std::string source = "scan/" + kernel + ".cuh";
  /// Elements a thread, where the variant has no `coarsen`.
  Index items = 1;
  AddPass add_pass = add_from_global;

  Plan operator()(const Request& request) const {
    const Index block = request.params.integer("block");
    const Index coarsen = request.params.integer_or("coarsen", 0);
    const std::string name = coarsen > 0 ? instance("scan::" + kernel, sum_type(request), block, coarsen)
                                         : instance("scan::" + kernel, sum_type(request), block);
    Plan plan{.source = source, .tile = {block * std::max(items, coarsen)}};
    const std::vector<Level> levels =
        hierarchy(plan, sum_type(request), {"values"}, request.problem.integer("n"), plan.tile.x);

    // The first level goes from the input to the output, and the totals are scanned in place.
    const auto is_first = [&](const Level& level) { return &level == levels.data(); };
    const auto sums = [&](const Level& level) { return is_first(level) ? Pointer{"out"} : level.data; };
    for (const Level& level : levels) {
      const bool exclusive = is_first(level) && is_exclusive(request);
      plan.steps.emplace_back(Launch{
          name, {level.blocks}, {block}, {level.data, sums(level), level.count, exclusive, level.totals}});
    }
    for (auto level = levels.rbegin() + 1; level != levels.rend(); ++level) {
      add_pass(plan, request, *level, sums(*level));
    }
    return plan;
  }
};

Plan privatized_plan(const Request& request) {
  need_whole_warps(request.params.integer("block"));
  return Hierarchical{"privatized"}(request);
}

}  // namespace
}  // namespace scans

Algorithm scan() {
  using scans::Hierarchical;
  const Param blocks{"block", {256, 128, 512, 1024}};

  Algorithm algorithm = scans::problem();
  algorithm.add({.name = "naive",
                 .technique = Technique::naive,
                 .summary = "Kogge-Stone in global memory, a launch a round.",
                 .params = {blocks},
                 .plan = scans::naive_plan});
  algorithm.add({.name = "shared",
                 .technique = Technique::shared,
                 .builds_on = "naive",
                 .summary = "Kogge-Stone a block, in a hierarchy.",
                 .params = {blocks},
                 .plan = Hierarchical{"shared"}});
  algorithm.add(
      {.name = "constant",
       .technique = Technique::constant,
       .builds_on = "shared",
       .summary = "The add pass reads the blocks' offsets from constant memory.",
       .params = {blocks},
       .plan = Hierarchical{
           .kernel = "shared", .source = "scan/constant.cuh", .add_pass = scans::add_from_constant}});
  algorithm.add({.name = "double_buffered",
                 .technique = Technique::shared,
                 .builds_on = "shared",
                 .summary = "Two copies of the tile, half the barriers.",
                 .params = {blocks},
                 .plan = Hierarchical{"double_buffered"}});
  algorithm.add({.name = "brent_kung",
                 .technique = Technique::shared,
                 .builds_on = "shared",
                 .summary = "A work-efficient tree: O(n) additions, twice the rounds.",
                 .params = {blocks},
                 .plan = Hierarchical{.kernel = "brent_kung", .items = 2}});
  algorithm.add({.name = "coarsened",
                 .technique = Technique::coarsened,
                 .builds_on = "shared",
                 .summary = "Three phases: a run a thread, the runs' totals, then their offsets.",
                 .params = {{"block", {256, 128, 512}}, {"coarsen", {7, 4, 15}}},
                 .plan = Hierarchical{"coarsened"}});
  algorithm.add({.name = "privatized",
                 .technique = Technique::privatized,
                 .builds_on = "coarsened",
                 .summary = "A thread's run in registers, and shuffles for the totals.",
                 .params = {{"block", {256, 128, 512}}, {"coarsen", {4, 2, 8}}},
                 .plan = scans::privatized_plan});
  algorithm.add(scans::tuned_variant());
  algorithm.add(vendor_variant("vendor", "CUB", "scan", "cub::DeviceScan."));
  return algorithm;
}

}  // namespace warpsweep
