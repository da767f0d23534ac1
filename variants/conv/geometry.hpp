#pragma once

#include "harness/catalog/plan.hpp"

namespace warpsweep::conv {

/// A convolution problem in numbers: output p reads the inputs from p - padding to p - padding + filter - 1.
/// Sides beyond its rank are 1.
struct Geometry {
  int rank;
  Dim3 input;
  Dim3 filter;
  Dim3 padding;
  Dim3 output;
  bool clamp;
  bool flip;
};

/// What the problem of one rank calls things. Keys are listed from x outwards.
struct Names {
  std::string input;
  std::vector<std::string> sides;
  std::vector<std::string> filter_sides;
};

inline Names names_of(int rank) {
  if (rank == 1) return {"signal", {"n"}, {"filter_width"}};
  if (rank == 2) return {"image", {"width", "height"}, {"filter_width", "filter_height"}};
  return {"volume", {"width", "height", "depth"}, {"filter_width", "filter_height", "filter_depth"}};
}

inline Geometry geometry_of(const Values& problem) {
  const int rank = problem.find("depth") != nullptr ? 3 : problem.find("height") != nullptr ? 2 : 1;
  const auto side = [&](std::string_view key) { return problem.integer_or(key, 1); };
  Geometry geometry{.rank = rank,
                    .input = {side(rank == 1 ? "n" : "width"), side("height"), side("depth")},
                    .filter = {side("filter_width"), side("filter_height"), side("filter_depth")},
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
