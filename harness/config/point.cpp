#include "harness/config/point.hpp"

namespace warpsweep {

Values Problem::inputs() const {
  Values shown;
  for (const InputFile& file : files) shown.set(file.name, file.shown);
  return shown;
}

Plan Point::plan(const Device& device) const {
  return variant->plan({problem->keys, problem->layout(), params, device});
}

std::string problem_label(const std::string& algorithm, const Values& keys, const Values& inputs) {
  return algorithm + " " + to_string(keys) + (inputs.empty() ? "" : " " + to_string(inputs));
}

std::string label(const Problem& problem) {
  return problem_label(problem.algorithm->name, problem.keys, problem.inputs());
}

std::string point_label(const std::string& algorithm, const std::string& variant, const Values& keys,
                        const Values& inputs, const Values& params) {
  return problem_label(algorithm + "/" + variant, keys, inputs) +
         (params.empty() ? "" : " " + to_string(params));
}

std::string label(const Point& point) {
  const Problem& problem = *point.problem;
  return point_label(problem.algorithm->name, point.variant->name, problem.keys, problem.inputs(),
                     point.params);
}

}  // namespace warpsweep
