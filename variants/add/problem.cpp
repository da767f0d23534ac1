#include "variants/add/problem.hpp"

#include "variants/add/geometry.hpp"

namespace warpsweep::adds {
namespace {

Layout layout_of(const Values& problem, const std::vector<std::string>& axes, Index pitch) {
  Buffer a = input_buffer("a", DType::f32, problem, axes);
  a.pitch = pitch;
  Buffer b = a;
  b.name = "b";
  const Buffer out{.name = "out", .type = a.type, .shape = a.shape, .pitch = pitch};
  return {.inputs = {a, b}, .output = out, .flops = static_cast<double>(a.count())};
}

Layout vector_layout(const Values& problem) { return layout_of(problem, {"n"}, 0); }

Layout matrix_layout(const Values& problem) {
  const bool pitched = problem.text("layout") == "pitched";
  return layout_of(problem, {"depth", "rows", "cols"}, pitched ? pitch_of(problem) : 0);
}

/// One addition is correctly rounded, so any data must match exactly.
std::vector<Trial> trials(const Values&) {
  Trial trial = random_trial();
  trial.exact = true;
  return {trial};
}

/// A double has over twice a float's digits, so rounding its sum again gives the correctly rounded float.
void reference(const Values&, const std::vector<Array>& inputs, const Expected& expected) {
  fill_with(expected.values, [a = inputs[0].as<float>(), b = inputs[1].as<float>()](Index i) {
    return double{a[i]} + double{b[i]};
  });
}

}  // namespace

Algorithm vector_problem() {
  return {.name = "vector_add",
          .summary = "The sum of two vectors.",
          .keys = {{"n", 1 << 24}},
          .layout = vector_layout,
          .trials = trials,
          .reference = reference,
          // The second case fills constant memory more than twice.
          .check = {.sizes = {"n"}, .cases = {{}, {{"n", 33001}}}}};
}

Algorithm matrix_problem() {
  return {.name = "matrix_add",
          .summary = "The sum of two matrices, or of two stacks of them.",
          .keys = {{"rows", 4096}, {"cols", 4096}, {"depth", 1}, choice("layout", {"dense", "pitched"})},
          .layout = matrix_layout,
          .trials = trials,
          .reference = reference,
          .check = {.sizes = {"cols", "rows"},
                    .cases = {{},
                              {{"layout", "pitched"}},
                              // Constant memory fills up in the middle of a row.
                              {{"cols", 259}, {"rows", 17}, {"depth", 3}, {"layout", "pitched"}},
                              {{"cols", 131}, {"rows", 27}, {"depth", 5}}}}};
}

}  // namespace warpsweep::adds
