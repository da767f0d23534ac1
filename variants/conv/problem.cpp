#include "variants/conv/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "variants/conv/geometry.hpp"

namespace warpsweep::conv {
namespace {

// With at most 2^20 taps, every sum of small_integer_trial() stays under 2^24.
constexpr Index longest_filter_side = 1024;

Layout layout(const Values& problem) {
  const Geometry geometry = geometry_of(problem);
  if (geometry.output.x < 1 || geometry.output.y < 1) {
    throw InputError(
        fmt::format("mode=valid needs a filter no larger than the image, but {}x{} exceeds {}x{}",
                    geometry.filter.x, geometry.filter.y, geometry.input.x, geometry.input.y));
  }
  const DType type = dtype_of(problem);
  const Buffer out{"out", type, {geometry.output.y, geometry.output.x}};
  return {.inputs = {input_buffer("image", type, problem, {"height", "width"}),
                     input_buffer("filter", type, problem, {"filter_height", "filter_width"})},
          .output = out,
          .flops = 2 * static_cast<double>(out.count()) * static_cast<double>(geometry.filter.count())};
}

/// With one non-zero weight, each output is one product, rounded once. Inputs that lost bits show.
std::vector<Trial> trials(const Values& problem) {
  const Dim3 filter = geometry_of(problem).filter;
  const Index centre = filter.y / 2 * filter.x + filter.x / 2;
  const auto generate = [centre](const std::vector<Array>& inputs, Random random) {
    fill_with(inputs[0], [=](Index i) { return odd_16_bit_integer(random(i)); });
    fill_with(inputs[1], [=](Index i) { return i == centre ? odd_16_bit_integer(random(-1)) : 0; });
  };
  return {random_trial(), small_integer_trial(), {"16-bit integers", true, generate}};
}

/// The reference works on strips of one output row, which stay in L1.
constexpr Index strip_width = 512;

struct Strip {
  std::array<double, strip_width> sums{};
  std::array<double, strip_width> magnitudes{};
};

template <class T>
Strip convolve_strip(const Geometry& geometry, std::span<const T> image, std::span<const T> filter,
                     Index left, Index y, bool with_magnitudes) {
  const auto read = [&](Index column, Index row) -> double {
    const Index x_inside = std::clamp<Index>(column, 0, geometry.input.x - 1);
    const Index y_inside = std::clamp<Index>(row, 0, geometry.input.y - 1);
    const bool inside = x_inside == column && y_inside == row;
    return inside || geometry.clamp ? image[y_inside * geometry.input.x + x_inside] : 0;
  };
  const Index width = std::min(strip_width, geometry.output.x - left);
  Strip strip;
  std::array<double, strip_width + longest_filter_side> line;
  for (Index tap_y = 0; tap_y < geometry.filter.y; ++tap_y) {
    for (Index i = 0; i < width + geometry.filter.x - 1; ++i) {
      line[i] = read(left + i - geometry.padding.x, y + tap_y - geometry.padding.y);
    }
    for (Index tap_x = 0; tap_x < geometry.filter.x; ++tap_x) {
      const Index tap = tap_y * geometry.filter.x + tap_x;
      const double weight = filter[geometry.flip ? geometry.filter.count() - 1 - tap : tap];
      for (Index i = 0; i < width; ++i) strip.sums[i] += weight * line[i + tap_x];
      if (!with_magnitudes) continue;
      for (Index i = 0; i < width; ++i) strip.magnitudes[i] += std::abs(weight * line[i + tap_x]);
    }
  }
  return strip;
}

template <class T>
void convolve(const Geometry& geometry, const std::vector<Array>& inputs, const Expected& expected) {
  const bool bounded = expected.tolerance.count > 0;
  const std::span<T> values = expected.values.as<T>();
  const std::span<T> tolerance = bounded ? expected.tolerance.as<T>() : std::span<T>();
  const auto taps = static_cast<double>(geometry.filter.count());
#pragma omp parallel for collapse(2) schedule(dynamic, 16) if (expected.values.count > 16384)
  for (Index y = 0; y < geometry.output.y; ++y) {
    for (Index left = 0; left < geometry.output.x; left += strip_width) {
      const Strip strip = convolve_strip<T>(geometry, inputs[0].as<T>(), inputs[1].as<T>(), left, y, bounded);
      for (Index i = 0; i < std::min(strip_width, geometry.output.x - left); ++i) {
        const Index at = y * geometry.output.x + left + i;
        values[at] = static_cast<T>(strip.sums[i]);
        if (bounded) tolerance[at] = error_bound<T>(taps, strip.magnitudes[i]);
      }
    }
  }
}

void reference(const Values& problem, const std::vector<Array>& inputs, const Expected& expected) {
  (dtype_of(problem) == DType::f32 ? convolve<float> : convolve<double>)(geometry_of(problem), inputs,
                                                                         expected);
}

std::vector<Values> check_cases() {
  return {
      {{"filter_width", 3}},
      {{"filter_width", 7}, {"border", "clamp"}},
      {{"filter_width", 4}, {"filter_height", 2}, {"flip", true}, {"dtype", "f64"}},
      {{"filter_width", 2}, {"filter_height", 5}, {"mode", "full"}, {"border", "clamp"}, {"flip", true}},
      {{"filter_width", 5}, {"filter_height", 3}, {"mode", "full"}, {"dtype", "f64"}},
      {{"filter_width", 5}, {"filter_height", 4}, {"mode", "valid"}},
      {{"filter_width", 5}, {"mode", "valid"}, {"flip", true}},
      {{"filter_width", 3}, {"border", "clamp"}},
      {{"filter_width", 1}, {"border", "clamp"}, {"dtype", "f64"}},
      {{"filter_width", 19}, {"filter_height", 17}, {"width", 136}, {"height", 37}},
      {{"filter_width", 70}, {"filter_height", 3}, {"width", 41}, {"height", 2}, {"border", "clamp"}},
  };
}

}  // namespace

Algorithm problem_2d() {
  return {.name = "conv2d",
          .summary = "Each output is the weighted sum of a window of the image.",
          .keys = {{"width", 4096},
                   {"height", 4096},
                   {.name = "filter_width", .fallback = 7, .maximum = longest_filter_side},
                   {.name = "filter_height",
                    .fallback = 7,
                    .follows = "filter_width",
                    .maximum = longest_filter_side},
                   choice("mode", {"same", "valid", "full"}),
                   choice("border", {"zero", "clamp"}),
                   choice("flip", {false, true}),
                   choice("dtype", {"f32", "f64"})},
          .layout = layout,
          .trials = trials,
          .reference = reference,
          .check = {.sizes = {"width", "height"}, .cases = check_cases()}};
}

}  // namespace warpsweep::conv
