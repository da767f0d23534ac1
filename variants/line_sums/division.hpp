#pragma once

#include "harness/catalog/algorithm.hpp"
#include "variants/line_sums/lines.hpp"

/// Chooses how kernels/common/line_sums.cuh deals lines out to threads and blocks.
namespace warpsweep::line_sums {

/// The kernel's `Division` explains these.
struct Division {
  Dim3 threads;
  Index depth = 1;
  Index coarsen = 1;
  Index rounds = 1;
  Index parts = 1;

  Index tile_teams() const { return coarsen * threads.x * threads.z; }
};

/// Larger blocks read longer runs of DRAM, but a small problem needs many blocks.
inline Index usual_block(const Lines& lines, const Device& device) {
  const Index elements_each = lines.elements / device.multiprocessors;
  // A few long columns want both wide runs and large teams, which only the largest block has threads for.
  const bool is_tall = lines.stride() >= warp_threads && lines.teams() / device.multiprocessors < 128;
  if (is_tall && elements_each >= 262144) return device.threads_per_block;
  return elements_each >= 65536 ? 512 : 256;
}

/// At most `block` threads: teams of y threads, x of them on neighbouring columns.
inline Dim3 arrange_teams(const Lines& lines, Index block, const Device& device) {
  // A small problem is spread thinly, so that it reaches every multiprocessor. And with more than 8 loads a
  // thread, each load of a warp would touch too many cache lines.
  const Index vectors_each = lines.elements / lines.width() / (Index{512} * device.multiprocessors);
  const Index depth = std::clamp<Index>(vectors_each, 1, std::min<Index>(lines.loads(), 8));
  Index team = power_of_two_above(ceil_div(lines.vectors_a_line(), depth));
  // With 16-byte vectors, 8 threads take a whole cache line of a row.
  if (lines.vector_terms() == 4)
    team = std::max(team, power_of_two_below(std::min<Index>(lines.vectors_a_line(), 8)));

  // The larger the teams, the fewer columns a block takes, and DRAM wants long runs of them. So teams on wide
  // rows grow only until the GPU has threads enough.
  const Index columns = lines.stride() / lines.vector_lines();
  const Index shortest_run = (vectors_each >= 32 ? 128 : 32) / lines.vector_lines();
  team = std::min(team, power_of_two_below(block / std::min({columns, shortest_run, block})));
  if (columns > warp_threads) {
    team = std::min(team, power_of_two_above(ceil_div(Index{8192} * device.multiprocessors, lines.teams())));
  }
  const Index run = std::min(columns, block / team);
  return {run, team, block / (run * team)};
}

/// Cuts the rounds of whole lines into parts. `wave` blocks fill the GPU.
inline void cut_into_parts(Division& division, const Lines& lines, Index wave) {
  const Index round_elements = division.threads.count() * lines.width() * division.depth * division.coarsen;
  const Index rounds_a_wave = ceil_div(lines.elements, round_elements * wave);
  // Many waves of short parts let all multiprocessors end together. But a part should load 32 KiB to pay for
  // its atomic, and the one block that gathers them should load no more than 128 KiB, or 32 parts a thread.
  const Index worthwhile = std::min(rounds_a_wave, ceil_div(8192, round_elements * lines.arrays()));
  const Index most_parts =
      std::min(ceil_div(32768, division.tile_teams() * lines.vector_lines()), 32 * division.threads.y);
  division.parts = std::min(ceil_div(division.rounds, std::max(rounds_a_wave / 32, worthwhile)), most_parts);
  division.rounds = ceil_div(division.rounds, division.parts);
}

inline Division divide(const Lines& lines, Index block, const Request& request) {
  Division division{.threads = arrange_teams(lines, block, request.device)};
  const Index wave = Index{1024} * request.device.multiprocessors / std::max<Index>(block, 256);
  const Index blocks = ceil_div(lines.teams(), division.tile_teams());
  const Index steps = ceil_div(lines.vectors_a_line(), division.threads.y);

  // Parts cost as much as a few rounds. Less than a wave of blocks hides little latency, so unless its lines
  // are cut, a thread loads as much at once as its registers hold.
  const Index deepest = 16 / lines.width();
  const bool is_sparse = blocks < wave;
  const bool is_cut = blocks < 4 * wave && steps > (is_sparse ? 3 : 8) * deepest;
  const Index uncut_depth = is_sparse ? deepest : lines.loads();
  division.rounds = ceil_div(steps, is_cut ? std::min<Index>(lines.loads(), 8) : uncut_depth);
  division.depth = ceil_div(steps, division.rounds);

  // Several lines a team keep loads in flight where lines are short, though two full vectors do that alone.
  // Weights too long for L1 are worth sharing among more lines still.
  Index loads = lines.loads();
  if (lines.is_weighted && is_cut) loads *= 2;
  if (!lines.is_weighted && lines.width() == 4) loads = 1;
  const Index waves = blocks * (is_cut ? division.rounds : 1) / wave;
  const Index most_lines = std::max<Index>(std::min(loads / division.depth, waves), 1);
  division.coarsen = request.params.integer_or("coarsen", ceil_div(blocks, ceil_div(blocks, most_lines)));

  if (is_cut) cut_into_parts(division, lines, wave);
  return division;
}

}  // namespace warpsweep::line_sums
