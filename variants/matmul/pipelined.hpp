#pragma once

#include "harness/catalog/algorithm.hpp"
#include "variants/matmul/product.hpp"

/// The plain FP32 product of matmul/pipelined.cuh, which `tuned` stands on too.
namespace warpsweep::matmuls {

/// One shape of the kernel.
struct PipelineShape {
  Dim3 warps;
  Dim3 patch;
  Index depth;
  Index stages;
  /// The share of the multiply-add units that it keeps busy on a large problem that moves by vectors.
  double efficiency;

  Dim3 tile() const { return {warps.x * 8 * patch.x, warps.y * 4 * patch.y, depth}; }
};

/// A shape, the length of the slices of k, and the time that they are expected to take.
struct PipelineChoice {
  PipelineShape shape;
  Index slice;
  double microseconds;
};

/// The best of those that the params allow. A `slice` other than 0 is taken as given.
PipelineChoice choose_pipeline(const Request& request, Index slice = 0);

/// The lengths of slices that are worth a look, in whole steps of `depth`: that of the param, if it is set.
std::vector<Index> slices_to_try(const Request& request, Index depth);

/// What it is expected to add to the time that k is cut into slices of that length. It is less if the
/// product `has_l2` to itself.
double slicing_microseconds(const Product& product, Index slice, bool has_l2);

/// "matmul::Order::row_major".
std::string b_order(const Product& product);

/// Where the products of that many slices go: for one, that is the output.
Pointer add_partials(Plan& plan, const Request& request, Index slices);

/// Adds up at most that many slices. The caller appends the arguments that tell `kernel` how many there are.
Launch slice_sum_launch(const std::string& kernel, const Request& request, const Pointer& partials,
                        Index slices);

/// `kernel` takes the pipeline as its template argument.
Launch pipelined_launch(const std::string& kernel, const Product& product, const PipelineChoice& choice,
                        const Pointer& products);

Plan pipelined_plan(const Request& request);

}  // namespace warpsweep::matmuls
