#include "harness/run/apply.hpp"

#include <fmt/core.h>

#include <limits>

#include "harness/backend/executable.hpp"
#include "harness/backend/launch_limits.hpp"
#include "harness/support/text.hpp"
#include "harness/validate/guarded_buffer.hpp"

namespace warpsweep {
namespace {

class PlainBuffers : public BufferSet {
 public:
  explicit PlainBuffers(Backend& backend) : backend_(backend) {}

  const GuardedBuffer& add(const Buffer& buffer) {
    return buffers_.try_emplace(buffer.name, backend_, buffer, GuardedBuffer::Role::written, false)
        .first->second;
  }

  PlacedBuffer find(const std::string& name) const override { return buffers_.at(name).placed(); }
  PlacedBuffer add_scratch(const Buffer& buffer) override { return add(buffer).placed(); }

 private:
  Backend& backend_;
  std::map<std::string, GuardedBuffer> buffers_;
};

}  // namespace

Application::Application(const Problem& problem) : problem_(problem), layout_(problem.layout()) {
  // A float reference also writes its error bounds.
  const double bytes =
      layout_.bytes() + (is_float(layout_.output.type) ? static_cast<double>(layout_.output.bytes()) : 0);
  if (const double available = available_memory(); bytes > available) {
    throw InputError(fmt::format("{} needs {} of memory, and {} is available", label(problem),
                                 format_bytes(bytes), format_bytes(available)));
  }
  for (const Buffer& input : layout_.inputs) {
    const InputFile* file = find_named(problem.files, input.name);
    file->data->load(file->part, input, inputs_.emplace_back(allocate(input)).data);
  }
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
  backend.admit(layout_, std::numeric_limits<double>::infinity());
  Plan plan = point.plan(backend.device());
  check_launch_limits(plan, backend.device());
  PlainBuffers buffers(backend);
  const GuardedBuffer& out = buffers.add(layout_.output);
  for (std::size_t i = 0; i < inputs_.size(); ++i) buffers.add(layout_.inputs[i]).upload(inputs_[i]);
  Executable executable(backend, std::move(plan), problem_.keys, buffers);
  executable.upload();
  executable.run();
  backend.download(output_.data, out.contents(), output_.bytes());
}

}  // namespace warpsweep
