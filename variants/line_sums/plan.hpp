#pragma once

#include <fmt/core.h>

#include "variants/line_sums/division.hpp"

namespace warpsweep::line_sums {

/// A kernel that calls sum_lines(), and the inputs that it takes: the array, and then its weights or addends.
struct Kernel {
  std::string source, name;
  Pointer array, other;
};

/// Whether neighbouring blocks take neighbouring parts rather than tiles. That reads rows in the order of
/// memory, but each row needs all the weights again, so L2 must hold them.
inline bool takes_parts_first(const Lines& lines, const Device& device) {
  const Index weight_bytes = lines.is_weighted ? lines.count() * size_of(DType::f32) : 0;
  return lines.stride() == 1 && 3 * weight_bytes <= device.l2_bytes;
}

/// If caches drop the inputs first, outputs stay in L2. That pays unless they far outgrow it.
inline std::string input_reuse(const Request& request) {
  return 2 * request.layout.output.bytes() <= 3 * request.device.l2_bytes ? "Reuse::none" : "Reuse::likely";
}

/// One launch. Its tile is a round's terms by a block's lines.
inline Plan plan_of(const Request& request, const Kernel& kernel, const Lines& lines) {
  constexpr Index most_lines_a_team = 16;
  const Index block = request.params.integer_or("block", usual_block(lines, request.device));
  skip_unless(block % warp_threads == 0 && block <= request.device.threads_per_block,
              fmt::format("block must be whole warps, up to {} threads", request.device.threads_per_block));
  skip_unless(request.params.integer_or("coarsen", 1) <= most_lines_a_team,
              fmt::format("more than {} sums a thread do not fit in its registers", most_lines_a_team));

  const Division division = divide(lines, block, request);
  const auto& [threads, depth, coarsen, rounds, parts] = division;
  const Index tiles = ceil_div(lines.teams(), division.tile_teams());
  const Index tile_lines = division.tile_teams() * lines.vector_lines();
  const Index shared_bytes = threads.y == 1 ? 0 : tile_lines * threads.y * size_of(DType::f32);
  skip_unless(shared_bytes <= static_shared_bytes,
              fmt::format("the teams' sums take {} bytes, and static shared memory holds {}", shared_bytes,
                          static_shared_bytes));

  Plan plan{.source = kernel.source, .tile = {depth * threads.y * lines.vector_terms(), tile_lines}};
  const Index cut_tiles = parts > 1 ? tiles : 1;
  const Pointer partial_sums = plan.add_scratch("partial_sums", DType::f32, cut_tiles * parts * tile_lines);
  const Pointer arrivals = plan.add_scratch("arrivals", DType::u32, cut_tiles);
  plan.uploads = {Fill{arrivals.buffer, 0}};

  const bool parts_first = parts > 1 && takes_parts_first(lines, request.device);
  const std::string work =
      instance("line_sums::Division", lines.stride(), lines.count(), threads, lines.width(), depth, coarsen,
               rounds, parts, parts_first, input_reuse(request));
  plan.steps = {Launch{.kernel = instance(kernel.name, work),
                       .grid = parts_first ? Dim3{parts, tiles} : Dim3{tiles, parts},
                       .block = {threads.count()},
                       .arguments = {kernel.array, kernel.other, lines.elements, Pointer{"out"},
                                     lines.outputs(), partial_sums, arrivals}}};
  return plan;
}

}  // namespace warpsweep::line_sums
