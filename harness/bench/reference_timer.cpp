#include "harness/bench/reference_timer.hpp"

#include <fmt/core.h>

#include <chrono>

#include "harness/measure/statistics.hpp"
#include "harness/support/process.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {

ReferenceTimer::ReferenceTimer(const Problem& problem, Index seed) : problem_(problem) {
  const Layout layout = problem.layout();
  const Trial trial = problem.algorithm->trials(problem.keys).front();
  const bool is_bounded = trial.is_bounded(layout.output.type);
  const double bytes = layout.bytes() + (is_bounded ? static_cast<double>(layout.output.bytes()) : 0);
  if (const double available = available_memory(); bytes > 0.9 * available) {
    throw OutOfMemory(fmt::format("it needs {} of host memory, and {} is available", format_bytes(bytes),
                                  format_bytes(available)));
  }
  for (const Buffer& input : layout.inputs) inputs_.push_back(allocate(input));
  expected_ = {allocate(layout.output), is_bounded ? allocate(layout.output) : Array{}};
  trial.generate(inputs_, Random(seed).stream(0));
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const InputFile* file = find_named(problem.files, layout.inputs[i].name);
    if (file != nullptr) file->data->load(file->part, layout.inputs[i], inputs_[i].data);
  }
}

Array ReferenceTimer::allocate(const Buffer& buffer) {
  // Filling it with zeros keeps page faults out of the first sample.
  return {buffer.type, storage_.emplace_back(buffer.bytes()).data(), buffer.count()};
}

double ReferenceTimer::measure() const {
  constexpr std::size_t most_samples = 25;
  constexpr double budget_us = 100'000;
  std::vector<double> samples_us;
  double spent_us = 0;
  while (samples_us.size() < most_samples && spent_us < budget_us) {
    const auto start = std::chrono::steady_clock::now();
    problem_.algorithm->reference(problem_.keys, inputs_, expected_);
    const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    spent_us += samples_us.emplace_back(taken.count());
  }
  return median(std::move(samples_us));
}

}  // namespace warpsweep
