#include "variants/matmul/tuned.hpp"

#include <algorithm>

#include "harness/catalog/plan_shapes.hpp"
#include "variants/matmul/pipelined.hpp"

namespace warpsweep::matmuls {
namespace {

// As in kernels/matmul/tensor/.
constexpr Dim3 panel_tile{128, 128, 64};
constexpr Index panel_bytes = 33408;
constexpr Index ring_bytes = Index{199} * 1024;
constexpr Index ring_alignment = 1024;

Index panel_count(const Product& product) {
  return (ceil_div(product.m, panel_tile.y) + ceil_div(product.n, panel_tile.x)) *
         ceil_div(product.k, panel_tile.z);
}

Dim3 tensor_grid(const Product& product, Index slice) {
  return cover({product.n, product.m, product.k}, {panel_tile.x, panel_tile.y, slice});
}

/// The launches, the split, the rounds of tiles and the sum of the slices, at an H100's rates.
double tensor_microseconds(const Product& product, const Device& device, Index slice) {
  const auto rounds = static_cast<double>(ceil_div(tensor_grid(product, slice).x, device.multiprocessors));
  return 8 + 0.021 * static_cast<double>(panel_count(product)) +
         rounds * (3.8 + 0.018 * static_cast<double>(slice)) +
         slicing_microseconds(product, slice, /*has_l2=*/false);
}

/// An unfit panel holds its tiles up as long as some thirty others. So few are allowed that they cost less
/// than the plain kernel, even if they all lie in one strip.
Index most_unfit(const Product& product, double microseconds_saved) {
  return std::min(panel_count(product) / 64, static_cast<Index>(microseconds_saved / 40));
}

/// Slices of its own may cost the tensor cores' path a launch that finds nothing to do, so the plain kernel
/// takes theirs unless that slows it much.
PipelineChoice choose_stand_in(const Request& request, Index tensor_slice) {
  const PipelineChoice own = choose_pipeline(request), alike = choose_pipeline(request, tensor_slice);
  return own.microseconds < 0.97 * alike.microseconds ? own : alike;
}

Launch stand_in_launch(const Request& request, const PipelineChoice& choice, const Pointer& products,
                       const Pointer& signals, Index tensor_slice) {
  const Product product = product_of(request.problem);
  Launch launch = pipelined_launch("matmul::stand_in", product, choice, products);
  launch.arguments.emplace_back(signals);
  // An early start keeps the last launch's small L1, and turning a column-major b needs a larger one.
  launch.overlaps = !product.b_by_columns || tensor_microseconds(product, request.device, tensor_slice) < 60;
  // Blocks that start early would crowd onto the first multiprocessors to come free.
  const Index fair_share = ceil_div(launch.grid.x, request.device.multiprocessors);
  launch.shared_bytes =
      std::max(launch.shared_bytes, request.device.shared_bytes_per_block / (fair_share + 1));
  return launch;
}

Plan tensor_plan(const Request& request, Index slice, Index unfit_limit) {
  const Product product = product_of(request.problem);
  Plan plan{.source = "matmul/tuned.cuh",
            .tile = panel_tile,
            .method = "on tensor cores, where FP16 pieces can hold the inputs"};
  const Pointer panels = plan.add_scratch("panels", DType::u8, panel_count(product) * panel_bytes);
  const Pointer signals = plan.add_scratch("signals", DType::u32, 3);
  plan.uploads.emplace_back(Fill{signals.buffer, 0});

  const Index b_stride = product.b_by_columns ? product.k : product.n;
  plan.steps.emplace_back(
      Launch{.kernel = instance("matmul::split", b_order(product), product.k % 4 == 0, b_stride % 4 == 0),
             .grid = {panel_count(product)},
             .block = {256},
             .arguments = {Pointer{"a"}, Pointer{"b"}, panels, product.m, product.n, product.k, signals,
                           unfit_limit}});

  const PipelineChoice plain = choose_stand_in(request, slice);
  const Index tensor_slices = ceil_div(product.k, slice), plain_slices = ceil_div(product.k, plain.slice);
  const Index most_slices = std::max(tensor_slices, plain_slices);
  const Pointer partials = add_partials(plan, request, most_slices);
  const auto products_of = [&](Index slices) { return slices == 1 ? Pointer{"out"} : partials; };
  plan.steps.emplace_back(
      Launch{.kernel = instance("matmul::multiply", b_order(product), product.n % 2 == 0),
             .grid = tensor_grid(product, slice),
             .block = {384},
             .arguments = {Pointer{"a"}, Pointer{"b"}, products_of(tensor_slices), product.m, product.n,
                           product.k, slice, panels, signals, unfit_limit},
             .shared_bytes = ring_bytes + ring_alignment,
             .overlaps = true});
  plan.steps.emplace_back(stand_in_launch(request, plain, products_of(plain_slices), signals, slice));
  if (most_slices > 1) {
    Launch sum = slice_sum_launch("matmul::sum_slices_of_path", request, partials, most_slices);
    sum.arguments.insert(sum.arguments.end(), {tensor_slices, plain_slices, signals});
    plan.steps.emplace_back(std::move(sum));
  }
  return plan;
}

}  // namespace

Plan tuned_plan(const Request& request) {
  const Product product = product_of(request.problem);
  if (request.device.architecture != 90 || product.k < panel_tile.z) return pipelined_plan(request);

  const auto microseconds = [&](Index slice) { return tensor_microseconds(product, request.device, slice); };
  const Index slice = std::ranges::min(slices_to_try(request, panel_tile.z), {}, microseconds);
  const double saved = choose_pipeline(request).microseconds - microseconds(slice);
  // The pieces take as much memory again as the inputs.
  const bool has_room = request.layout.bytes() + static_cast<double>(panel_count(product) * panel_bytes) <
                        0.8 * static_cast<double>(request.device.memory_bytes);
  // Inputs that the pieces cannot hold pay for the launches in vain, so a small saving is not worth it.
  if (saved < std::max(5.0, 0.1 * microseconds(slice)) || !has_room) return pipelined_plan(request);
  return tensor_plan(request, slice, most_unfit(product, saved));
}

}  // namespace warpsweep::matmuls
