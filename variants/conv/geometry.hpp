#pragma once

#include "harness/catalog/plan.hpp"

namespace warpsweep::conv {

/// A convolution problem in numbers: output p reads the inputs from p - padding to p - padding + filter - 1.
struct Geometry {
  Dim3 input;
  Dim3 filter;
  Dim3 padding;
  Dim3 output;
  bool clamp;
  bool flip;
};

inline Geometry geometry_of(const Values& problem) {
  Geometry geometry{.input = {problem.integer("width"), problem.integer("height")},
                    .filter = {problem.integer("filter_width"), problem.integer("filter_height")},
                    .padding = {},
                    .output = {},
                    .clamp = problem.text("border") == "clamp",
                    .flip = problem.flag("flip")};
  const std::string& mode = problem.text("mode");
  for (const auto axis : {&Dim3::x, &Dim3::y, &Dim3::z}) {
    const Index taps = geometry.filter.*axis;
    const Index padding = mode == "same" ? taps / 2 : mode == "full" ? taps - 1 : 0;
    geometry.padding.*axis = padding;
    geometry.output.*axis = geometry.input.*axis + (mode == "same" ? 0 : 2 * padding - (taps - 1));
  }
  return geometry;
}

}  // namespace warpsweep::conv
