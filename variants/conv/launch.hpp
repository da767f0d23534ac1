#pragma once

#include "harness/catalog/algorithm.hpp"
#include "harness/catalog/plan_shapes.hpp"
#include "variants/conv/geometry.hpp"

namespace warpsweep::conv {

/// The problem as the type of conv/convolution.cuh, which every kernel takes first.
template <class... More>
std::string convolution_type(const Request& request, const More&... more) {
  const Geometry geometry = geometry_of(request.problem);
  return instance("conv::Convolution", request.layout.output.type, geometry.rank, geometry.filter,
                  geometry.padding, geometry.clamp ? "conv::Border::clamp" : "conv::Border::zero",
                  geometry.flip, more...);
}

/// A block for each tile of the output, with the arguments that every kernel takes first.
inline Launch tiled_launch(const Request& request, std::string kernel, Dim3 block, Dim3 tile) {
  const Geometry geometry = geometry_of(request.problem);
  return {
      .kernel = std::move(kernel),
      .grid = cover(geometry.output, tile),
      .block = block,
      .arguments = {Pointer{request.layout.inputs[0].name}, geometry.input, Pointer{"out"}, geometry.output}};
}

}  // namespace warpsweep::conv
