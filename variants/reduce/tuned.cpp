#include "variants/reduce/tuned.hpp"

#include <array>

#include "variants/reduce/problem.hpp"

namespace warpsweep::reductions {
namespace {

/// Small blocks start soonest, but each level of the tree costs a trip to L2. So this is the smallest block
/// that covers the input alone, or else with one group of blocks.
Index tuned_block(Index n, Index items) {
  constexpr std::array<Index, 4> blocks{128, 256, 512, 1024};
  for (const Index block : blocks) {
    if (n <= block * items) return block;
  }
  for (const Index block : blocks) {
    if (n <= block * block * items) return block;
  }
  return blocks.back();
}

}  // namespace

Plan tuned_plan(const Request& request) {
  constexpr Index vector_size = 4;
  const Index n = request.problem.integer("n");
  const Index coarsen = request.params.integer_or("coarsen", 4);
  skip_unless(coarsen <= 16, "a thread holds at most 16 vectors");
  const Index block = request.params.integer_or("block", tuned_block(n, coarsen * vector_size));
  skip_unless(block % warp_threads == 0, "shuffles need a block of whole warps");

  Plan plan{.source = "reduce/tuned.cuh", .tile = {block * coarsen * vector_size}};
  const Index blocks = ceil_div(n, plan.tile.x);
  Index groups = 1;
  for (Index nodes = ceil_div(blocks, block); nodes > 1; nodes = ceil_div(nodes, block)) groups += nodes;
  const Pointer mailboxes = plan.add_scratch("mailboxes", DType::u64, blocks + groups);
  const Pointer counters = plan.add_scratch("counters", DType::u32, groups);
  plan.uploads = {Fill{mailboxes.buffer, 0}, Fill{counters.buffer, 0}};
  plan.steps = {Launch{instance("reduction::tuned", value_type(request), combiner(request), block, coarsen),
                       {blocks},
                       {block},
                       {Pointer{"values"}, n, Pointer{"out"}, mailboxes, counters}}};
  return plan;
}

}  // namespace warpsweep::reductions
