#include "harness/run/apply.hpp"

#include <fmt/core.h>

#include <limits>

#include "harness/backend/launch_limits.hpp"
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
    : application_(application), backend_(backend) {
  const Layout& layout = application.layout_;
  backend.admit(layout, std::numeric_limits<double>::infinity());
  Plan plan = point.plan(backend.device());
  check_launch_limits(plan, backend.device());
  Loaded::add_scratch(layout.output);
  for (const Buffer& input : layout.inputs) Loaded::add_scratch(input);
  executable_.emplace(backend, std::move(plan), point.problem->keys, static_cast<BufferSet&>(*this));
}

PlacedBuffer Application::Loaded::add_scratch(const Buffer& buffer) {
  return buffers_.try_emplace(buffer.name, backend_, buffer, GuardedBuffer::Role::written, false)
      .first->second.placed();
}

void Application::Loaded::upload() {
  for (std::size_t i = 0; i < application_.inputs_.size(); ++i)
    buffers_.at(application_.layout_.inputs[i].name).upload(application_.inputs_[i]);
  // Nothing is uploaded twice here, so no copy is worth keeping.
  backend_.forget_host_arrays();
  executable_->upload();
}

void Application::Loaded::download() {
  const Array& output = application_.output_;
  backend_.download(output.data, buffers_.at(application_.layout_.output.name).contents(), output.bytes());
}

}  // namespace warpsweep
