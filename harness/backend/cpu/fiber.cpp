#include "harness/backend/cpu/fiber.hpp"

#include <sys/mman.h>

#include <new>

namespace warpsweep::cpu {
namespace {

// CUDA allows a thread 512 KiB of local memory. Pages cost nothing until they are touched.
constexpr std::size_t stack_bytes = std::size_t{640} * 1024;

std::byte* map_stack() {
  void* stack = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) throw std::bad_alloc();
  // Neighbouring stacks would merge into huge pages, each of which is then committed whole.
  madvise(stack, stack_bytes, MADV_NOHUGEPAGE);
  return static_cast<std::byte*>(stack);
}

/// Stacks that all began at the same offset in a page would compete for the same few cache sets.
std::size_t staggered_size() {
  thread_local std::size_t made = 0;
  return stack_bytes - (made++ % 256) * 256;
}

}  // namespace

Fiber::~Fiber() { munmap(stack_, stack_bytes); }

#ifdef WARPSWEEP_HAVE_BOOST_CONTEXT

Fiber::Fiber(std::function<void()> body) : body_(std::move(body)), stack_(map_stack()) {
  struct Lend {
    std::byte* stack;
    boost::context::stack_context allocate() const {
      boost::context::stack_context context;
      context.size = staggered_size();
      context.sp = stack + context.size;
      return context;
    }
    void deallocate(boost::context::stack_context&) const {}
  };
  new (&other_)
      boost::context::fiber(std::allocator_arg, Lend{stack_}, [this](boost::context::fiber&& caller) {
        other_ = std::move(caller);
        body_();
        return std::move(other_);
      });
}

void Fiber::resume() { other_ = std::move(other_).resume(); }

void Fiber::suspend() { resume(); }

#else

namespace {
thread_local std::function<void()>* starting_body = nullptr;
}  // namespace

Fiber::Fiber(std::function<void()> body) : body_(std::move(body)), stack_(map_stack()) {
  getcontext(&inside_);
  inside_.uc_stack = {.ss_sp = stack_, .ss_flags = 0, .ss_size = staggered_size()};
  makecontext(&inside_, [] { (*starting_body)(); }, 0);
}

void Fiber::resume() {
  starting_body = &body_;
  swapcontext(&outside_, &inside_);
}

void Fiber::suspend() { swapcontext(&inside_, &outside_); }

#endif

}  // namespace warpsweep::cpu
