#include "variants/matmul/pipelined.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "harness/catalog/plan_shapes.hpp"

namespace warpsweep::matmuls {
namespace {

/// From large to small, and then for outputs of few rows or columns.
constexpr std::array pipeline_shapes{
    PipelineShape{{2, 2}, {8, 8}, 16, 2, 0.74}, PipelineShape{{1, 4}, {8, 8}, 16, 2, 0.72},
    PipelineShape{{1, 4}, {8, 4}, 16, 3, 0.66}, PipelineShape{{1, 4}, {4, 4}, 32, 3, 0.55},
    PipelineShape{{1, 4}, {4, 2}, 32, 3, 0.45}, PipelineShape{{1, 4}, {4, 1}, 32, 3, 0.3},
    PipelineShape{{4, 1}, {4, 8}, 16, 4, 0.62}, PipelineShape{{4, 1}, {4, 2}, 16, 4, 0.4},
    PipelineShape{{2, 2}, {8, 16}, 16, 2, 0.1}, PipelineShape{{4, 2}, {8, 16}, 16, 2, 0.1},PipelineShape{{2, 2}, {8, 12}, 16, 2, 0.1},
    PipelineShape{{1, 4}, {1, 4}, 32, 3, 0.24}};

// The estimates only rank choices, so an H100's rates serve for every GPU.
constexpr double multiply_adds_a_microsecond = 128 * 1980;
constexpr double l2_bytes_a_microsecond = 5e6;
constexpr double dram_bytes_a_microsecond = 3e6;

double estimate(const Product& product, const Device& device, const PipelineShape& shape, Index slice) {
  const Dim3 tile = shape.tile();
  const auto blocks = static_cast<double>(cover({product.n, product.m}, {tile.x, tile.y}).x) * static_cast<double>(ceil_div(product.k, slice));
  const double rounds = std::ceil(blocks / device.multiprocessors);
  // Starting and storing a tile cost as much as some more terms, and a block alone hides its latencies poorly.
  const auto terms = static_cast<double>(slice + 24);
  const double arithmetic = (rounds + (rounds < 2 ? 0.2 : 0)) * static_cast<double>(tile.x * tile.y) * terms / (multiply_adds_a_microsecond * shape.efficiency);
  const double loads = blocks * static_cast<double>(std::min(tile.x, product.n) + std::min(tile.y, product.m)) * terms * 4 / l2_bytes_a_microsecond;
  const double first_loads = static_cast<double>(product.m + product.n) * static_cast<double>(product.k) * 4 / dram_bytes_a_microsecond;
  // A step waits for the copies of one that lies the ring's length back.
  const double waits = std::ceil(rounds / 4) * terms / static_cast<double>(shape.depth * (shape.stages - 1)) * 0.7;
  const double longest = std::max({arithmetic, loads, first_loads, waits});
  return 4 + longest + 0.1 * (arithmetic + loads + waits - longest) + slicing_microseconds(product, slice);
}

}  // namespace

std::vector<Index> slices_to_try(const Request& request, Index depth) {
  // The kernels count a slice's terms in 32 bits.
  constexpr Index longest = Index{1} << 30;
  const Index k = request.problem.integer("k");
  const auto whole_steps = [=](Index terms) { return ceil_div(std::min({terms, k, longest}), depth) * depth; };
  if (const Index given = request.params.integer_or("tile_z", 0)) return {whole_steps(given)};
  std::vector<Index> lengths;
  for (Index count = 1; count <= Index{4} * request.device.multiprocessors; count += 1 + count / 32) {
    const Index length = whole_steps(ceil_div(k, count));
    if (lengths.empty() || length < lengths.back()) lengths.push_back(length);
  }
  return lengths;
}

double slicing_microseconds(const Product& product, Index slice) {
  const auto slices = static_cast<double>(ceil_div(product.k, slice));
  return slices == 1 ? 0 : 1.2 + slices * static_cast<double>(product.m * product.n) * 8 / dram_bytes_a_microsecond;
}

PipelineChoice choose_pipeline(const Request& request, Index slice) {
  const Product product = product_of(request.problem);
  std::optional<PipelineChoice> best;
  for (PipelineShape shape : pipeline_shapes) {
    const Values& q = request.params; shape.order = q.integer_or("o", 2); shape.least = q.integer_or("l", 3); shape.depth = q.integer_or("d", shape.depth); shape.stages = q.integer_or("st", shape.stages); shape.period = q.integer_or("pe", 0); // EXPERIMENT
    const Dim3 tile = shape.tile();
    if (request.params.integer_or("tile_x", tile.x) != tile.x || request.params.integer_or("tile_y", tile.y) != tile.y) continue;
    for (const Index length : slice > 0 ? std::vector{slice} : slices_to_try(request, shape.depth)) {
      const double microseconds = estimate(product, request.device, shape, length);
      if (!best || microseconds < best->microseconds) best = {shape, length, microseconds};
    }
  }
  if (!best) throw Skip("its tiles, as tile_x by tile_y, are 128 by 8, 32 or 64; 64 by 64 or 128; 32 by 16, 32 or 64; and 8 by 64");
  return *best;
}

std::string b_order(const Product& product) {
  return product.b_by_columns ? "matmul::Order::column_major" : "matmul::Order::row_major";
}

void add_sliced_product(Plan& plan, const Request& request, Index slice, const std::function<void(const Pointer&)>& add_launches) {
  const Index slices = ceil_div(request.problem.integer("k"), slice);
  if (slices == 1) return add_launches({"out"});
  const Index outputs = request.layout.output.count();
  const Pointer partials = plan.add_scratch("partials", DType::f32, slices * outputs);
  add_launches(partials);

  // Where outputs are few, several threads share the slices of each.
  const Index width = outputs % 4 == 0 ? 4 : 1;
  Dim3 block{256, 1};
  while (block.x > 8 && block.y * 4 < slices && outputs / width / block.x < Index{4} * request.device.multiprocessors) {
    block = {block.x / 2, block.y * 2};
  }
  plan.steps.emplace_back(Launch{.kernel = instance("matmul::sum_slices", block, width),
                                 .grid = cover({outputs / width}, {block.x}),
                                 .block = block,
                                 .arguments = {partials, Pointer{"out"}, outputs, slices},
                                 .overlaps = true});
}

Launch pipelined_launch(const std::string& kernel, const Product& product, const PipelineChoice& choice, const Pointer& products) {
  const PipelineShape& shape = choice.shape;
  const Dim3 tile = shape.tile();
  // Setting the sums aside costs the same share of the work in every shape.
  const Index period = shape.period ? shape.period : 8 * shape.patch.count();
  const Index step_floats = tile.y * (shape.depth + 4) + shape.depth * (tile.x + 4);
  return {.kernel = instance(kernel, instance("matmul::Pipeline", b_order(product), shape.warps, shape.patch, shape.depth,
                                              shape.stages, period, product.k % 4 == 0, product.n % 4 == 0, shape.order, shape.least)),
          .grid = cover({product.n, product.m, product.k}, {tile.x, tile.y, choice.slice}),
          .block = {shape.warps.count() * warp_threads},
          .arguments = {Pointer{"a"}, Pointer{"b"}, products, product.m, product.n, product.k, choice.slice},
          .shared_bytes = 4 * (shape.stages * step_floats + (choice.slice > period ? tile.x * tile.y : 0))};
}

Plan pipelined_plan(const Request& request) {
  const PipelineChoice choice = choose_pipeline(request);
  Plan plan{.source = "matmul/pipelined.cuh", .tile = choice.shape.tile()};
  add_sliced_product(plan, request, choice.slice, [&](const Pointer& products) {
    plan.steps.emplace_back(pipelined_launch("matmul::pipelined", product_of(request.problem), choice, products));
  });
  return plan;
}

}  // namespace warpsweep::matmuls
