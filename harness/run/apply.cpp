#include "harness/run/apply.hpp"

#include <fmt/core.h>

#include "harness/support/text.hpp"

namespace warpsweep {

Application::Application(const Problem& problem, Index seed) : problem_(problem), layout_(problem.layout()) {
  // A float reference also writes its error bounds.
  const double bytes =
      layout_.bytes() + (is_float(layout_.output.type) ? static_cast<double>(layout_.output.bytes()) : 0);
  if (const double available = available_memory(); bytes > available) {
    throw InputError(fmt::format("{} needs {} of memory, and {} is available", label(problem),
                                 format_bytes(bytes), format_bytes(available)));
  }
  for (const Buffer& input : layout_.inputs) inputs_.push_back(allocate(input));
  problem.fill_inputs(0, seed, inputs_);
  output_ = allocate(layout_.output);
}

Array Application::allocate(const Buffer& buffer) {
  return {buffer.type,
          storage_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(buffer.bytes())).get(),
          buffer.count()};
}

void Application::run_reference() {
  const bool is_bounded = problem_.algorithm->trials(problem_.keys).front().is_bounded(layout_.output.type);
  problem_.algorithm->reference(problem_.keys, inputs_,
                                {output_, is_bounded ? allocate(layout_.output) : Array{}});
}

void Application::run(const Point& point, Backend& backend) {
  Loaded loaded(*this, point, backend);
  loaded.upload();
  loaded.executable().run();
  loaded.download();
}

Application::Loaded::Loaded(Application& application, const Point& point, Backend& backend)
    : application_(application), plan_(backend, *point.problem, point.plan(backend.device()), false) {}

}  // namespace warpsweep
