#include <algorithm>
#include <array>

#include "harness/catalog/plan_shapes.hpp"
#include "variants/catalog.hpp"
#include "variants/conv/geometry.hpp"
#include "variants/conv/problem.hpp"

namespace warpsweep {
namespace conv {
namespace {

/// More multiply-adds than this in a row of instructions overflow the instruction cache.
constexpr Index most_unrolled_products = 4096;

enum class FilterIn { global_memory, constant_memory, argument };

/// One launch of `kernel` from conv/<kernel>.cuh, with a block for each tile of the output.
template <class... More>
Plan tiled_plan(const Request& request, const std::string& kernel, FilterIn place, Dim3 block, Dim3 tile,
                const More&... template_arguments) {
  const Geometry geometry = geometry_of(request.problem);
  const std::string convolution = instance(
      "conv::Convolution", request.layout.output.type, geometry.rank, geometry.filter, geometry.padding,
      geometry.clamp ? "conv::Border::clamp" : "conv::Border::zero", geometry.flip);
  Plan plan{.source = "conv/" + kernel + ".cuh", .tile = tile};
  Launch launch{
      .kernel = instance("conv::" + kernel, convolution, block, template_arguments...),
      .grid = cover(geometry.output, tile),
      .block = block,
      .arguments = {Pointer{request.layout.inputs[0].name}, geometry.input, Pointer{"out"}, geometry.output}};
  if (place == FilterIn::global_memory) launch.arguments.emplace_back(Pointer{"filter"});
  if (place == FilterIn::argument) launch.arguments.emplace_back(ByValue{"filter"});
  if (place == FilterIn::constant_memory) upload_to_constant(plan, request.layout.inputs[1]);
  plan.steps.emplace_back(std::move(launch));
  return plan;
}

Planner an_output_a_thread(const std::string& kernel, FilterIn place) {
  return [=](const Request& request) {
    const Dim3 block = block_of(request.params);
    return tiled_plan(request, kernel, place, block, block);
  };
}

Plan coarsened_plan(const Request& request) {
  const Dim3 block = block_of(request.params);
  const Index coarsen = request.params.integer("coarsen");
  Dim3 tile = block;
  tile.*std::array{&Dim3::x, &Dim3::y, &Dim3::z}.at(geometry_of(request.problem).rank - 1) *= coarsen;
  return tiled_plan(request, "coarsened", FilterIn::constant_memory, block, tile, coarsen);
}

Plan tuned_plan(const Request& request) {
  const Geometry geometry = geometry_of(request.problem);
  const Index lanes = 16 / size_of(request.layout.output.type);

  // Taller patches reuse more, but a shorter one that the kernel can unroll whole is faster still.
  const auto unrolls = [&](Index rows) {
    return geometry.filter.count() * rows * lanes <= most_unrolled_products;
  };
  Index rows = !unrolls(8) && unrolls(4) ? 4 : 8;
  const Dim3 block{request.params.integer("block_x"), request.params.integer_or("block_y", 32 / rows)};
  const auto tile_of = [&](Index height) { return Dim3{block.x * lanes, block.y * height}; };
  // A small image needs many blocks to fill the GPU.
  while (rows > 1 && cover(geometry.output, tile_of(rows)).x < Index{6} * request.device.multiprocessors)
    rows /= 2;
  rows = request.params.integer_or("coarsen", rows);
  const Dim3 tile = tile_of(rows);

  // As PatchLayout in conv/tuned.cuh lays the tile out.
  const Index skew = (lanes - geometry.padding.x % lanes) % lanes;
  const Index staged_bytes =
      ceil_div(skew + tile.x + geometry.filter.x - 1, lanes) * 16 * (tile.y + geometry.filter.y - 1);
  constexpr Index argument_bytes = 32000;
  constexpr Index widest_row_in_registers = 64;
  if (geometry.filter.x > widest_row_in_registers || request.layout.inputs[1].bytes() > argument_bytes ||
      staged_bytes > request.device.shared_bytes_per_block) {
    return tiled_plan(request, "naive", FilterIn::global_memory, block, block);
  }
  Plan plan = tiled_plan(request, "tuned", FilterIn::argument, block, tile, rows, unrolls(rows),
                         geometry.input.x % lanes == 0, geometry.output.x % lanes == 0);
  std::get<Launch>(plan.steps[0]).shared_bytes = staged_bytes;
  return plan;
}

/// The rungs that every rank has, which differ only in their sweeps.
Algorithm ladder(int rank, const std::vector<Param>& blocks, const std::vector<Param>& coarsened_params) {
  Algorithm algorithm = problem(rank);
  algorithm.fastest = "coarsened";
  algorithm.add({.name = "naive",
                 .technique = Technique::naive,
                 .summary = "A thread an output, all from global memory.",
                 .params = blocks,
                 .plan = an_output_a_thread("naive", FilterIn::global_memory)});
  algorithm.add({.name = "constant",
                 .technique = Technique::constant,
                 .builds_on = "naive",
                 .summary = "The filter in constant memory.",
                 .params = blocks,
                 .plan = an_output_a_thread("constant", FilterIn::constant_memory)});
  algorithm.add({.name = "privatized",
                 .technique = Technique::privatized,
                 .builds_on = "constant",
                 .summary = "Inputs scatter into a block's private output tile.",
                 .params = blocks,
                 .plan = an_output_a_thread("privatized", FilterIn::constant_memory)});
  algorithm.add({.name = "shared",
                 .technique = Technique::shared,
                 .builds_on = "naive",
                 .summary = "The input tile and its halo in shared memory.",
                 .params = blocks,
                 .plan = an_output_a_thread("shared", FilterIn::global_memory)});
  algorithm.add({.name = "shared_filter",
                 .technique = Technique::shared,
                 .builds_on = "shared",
                 .summary = "The filter in shared memory too.",
                 .params = blocks,
                 .plan = an_output_a_thread("shared_filter", FilterIn::global_memory)});
  algorithm.add({.name = "shared_constant",
                 .technique = Technique::constant,
                 .builds_on = "shared",
                 .summary = "The tile in shared memory, the filter in constant memory.",
                 .params = blocks,
                 .plan = an_output_a_thread("shared_constant", FilterIn::constant_memory)});
  algorithm.add({.name = "cached_halo",
                 .technique = Technique::shared,
                 .builds_on = "shared_constant",
                 .summary = "Only the interior in shared memory; the halo comes through the caches.",
                 .params = blocks,
                 .plan = an_output_a_thread("cached_halo", FilterIn::constant_memory)});
  algorithm.add({.name = "coarsened",
                 .technique = Technique::coarsened,
                 .builds_on = "shared_constant",
                 .summary = "A line of outputs a thread, along the outermost axis.",
                 .params = coarsened_params,
                 .plan = coarsened_plan});
  return algorithm;
}

Variant cudnn_variant(const std::string& name) {
  return vendor_variant(name, "cuDNN", "conv", "cudnnConvolutionForward, without TF32.");
}

}  // namespace
}  // namespace conv

Algorithm conv1d() {
  // Odd runs keep a warp's shared loads in different banks.
  Algorithm algorithm =
      conv::ladder(1, {{"block", {256, 128, 512, 1024}}}, {{"block", {128, 256}}, {"coarsen", {7, 3, 15}}});
  algorithm.add(
      vendor_variant("vendor_npp", "NPP", "conv", "nppiFilterRowBorder, on the signal cut into rows."));
  algorithm.add(conv::cudnn_variant("vendor_cudnn"));
  return algorithm;
}

Algorithm conv2d() {
  Algorithm algorithm = conv::ladder(2, {{"block_x", {32, 16, 64}}, {"block_y", {8, 4, 16}}},
                                     {{"block_x", {32, 64}}, {"block_y", {8, 4}}, {"coarsen", {4, 2, 8}}});
  algorithm.fastest = "tuned";
  algorithm.add(
      {.name = "tuned",
       .technique = Technique::tuned,
       .builds_on = "coarsened",
       .summary = "A patch of outputs in registers, fed by vectors from an asynchronously staged tile.",
       .params = {{"block_x", {32}}, {"block_y", {"auto"}}, {"coarsen", {"auto"}}},
       .plan = conv::tuned_plan});
  algorithm.add(vendor_variant("vendor_npp", "NPP", "conv", "nppiFilterBorder, or padding and nppiFilter."));
  algorithm.add(conv::cudnn_variant("vendor_cudnn"));
  return algorithm;
}

Algorithm conv3d() {
  Algorithm algorithm =
      conv::ladder(3, {{"block_x", {32}}, {"block_y", {4, 8}}, {"block_z", {2, 4}}},
                   {{"block_x", {32}}, {"block_y", {8, 4}}, {"block_z", {1, 2}}, {"coarsen", {4, 8}}});
  algorithm.add(conv::cudnn_variant("vendor"));
  return algorithm;
}

}  // namespace warpsweep
