#include "harness/backend/cpu/module.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <atomic>
#include <cstring>

#include "harness/backend/cpu/block_runner.hpp"
#include "harness/backend/launch_limits.hpp"
#include "harness/support/installation.hpp"
#include "harness/support/text.hpp"

namespace warpsweep::cpu {
namespace {

std::string entry_points(const Unit& unit) {
  std::string text = "static const warpsweep_cpu::KernelEntry warpsweep_kernels[] = {\n";
  for (const std::string& kernel : unit.kernels) {
    text += fmt::format("  warpsweep_cpu::entry_for<&{0}>(&{0}),\n", kernel);
  }
  text += "};\nstatic const warpsweep_cpu::SymbolEntry warpsweep_symbols[] = {\n";
  for (const std::string& symbol : unit.symbols) text += fmt::format("  {{&{0}, sizeof({0})}},\n", symbol);
  return text + R"(  {}};
extern "C" __attribute__((visibility("default"))) const warpsweep_cpu::ModuleEntry warpsweep_module{
    &warpsweep_cpu::runtime, warpsweep_kernels, warpsweep_symbols};
)";
}

warpsweep_cpu::Triple triple(Index x, Index y, Index z) {
  return {static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)};
}

// The loader's way to a module's thread-local storage, from the ELF TLS ABI.
struct TlsIndex {
  unsigned long module;
  unsigned long offset;
};
extern "C" void* __tls_get_addr(TlsIndex* index);

class HostModule : public Module {
 public:
  HostModule(const std::string& binary, Device device) : device_(std::move(device)), file_(memory_file()) {
    write_all(file_, binary, "a compiled kernel");
    handle_.reset(dlopen(path_of(file_.get()).c_str(), RTLD_NOW | RTLD_LOCAL));
    if (!handle_) throw std::runtime_error(fmt::format("does not link: {}", dlerror()));
    entry_ = static_cast<const warpsweep_cpu::ModuleEntry*>(dlsym(handle_.get(), "warpsweep_module"));
    *entry_->runtime = &BlockRunner::runtime();

    // The module's thread-local storage is its __shared__ arrays, and nothing else.
    dlinfo(handle_.get(), RTLD_DI_TLS_MODID, &tls_module_);
    const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(binary.data());
    const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(binary.data() + header->e_phoff);
    for (const auto& segment : std::span(segments, header->e_phnum)) {
      if (segment.p_type == PT_TLS) static_shared_bytes_ = static_cast<Index>(segment.p_memsz);
    }
  }

  std::vector<int> parameter_codes(std::size_t kernel) const override {
    std::vector<int> codes;
    for (const int* code = entry_->kernels[kernel].parameter_codes; *code >= 0; ++code)
      codes.push_back(*code);
    return codes;
  }

  std::span<std::byte> symbol(std::size_t index) const override {
    return {static_cast<std::byte*>(entry_->symbols[index].address), entry_->symbols[index].bytes};
  }

  Launcher launcher(std::size_t kernel, const Launch& launch) const override {
    check_shared_memory(launch, static_shared_bytes_, device_);
    return [=, this](void** arguments) { run_grid(entry_->kernels[kernel].invoke, launch, arguments); };
  }

  std::optional<Resources> resources(std::size_t, const Launch&) const override { return std::nullopt; }

 private:
  /// Blocks start in order, on all cores. Of those that fail, the first is reported.
  void run_grid(void (*kernel)(void**), const Launch& launch, void** arguments) const {
    const Index blocks = launch.grid.count();
    std::atomic<Index> next = 0;
    Index first_failed = blocks;
    std::exception_ptr failure;
#pragma omp parallel if (blocks > 1)
    for (Index block = next++; block < blocks; block = next++) {
      try {
        run_block(kernel, launch, arguments, block);
      } catch (...) {
        next = blocks;
#pragma omp critical
        if (block < first_failed) {
          first_failed = block;
          failure = std::current_exception();
        }
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

  void run_block(void (*kernel)(void**), const Launch& launch, void** arguments, Index block) const {
    struct alignas(128) Line {
      std::array<std::byte, 128> bytes;
    };
    thread_local std::vector<Line> dynamic_shared(ceil_div(Device{}.shared_bytes_per_block, sizeof(Line)));
    std::memset(dynamic_shared.data(), 0xff, launch.shared_bytes);
    if (TlsIndex start{tls_module_, 0}; static_shared_bytes_ > 0) {
      std::memset(__tls_get_addr(&start), 0xff, static_shared_bytes_);
    }
    const Dim3 grid = launch.grid;
    BlockRunner::local().run(
        {.thread_index = {},
         .block_index = triple(block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y),
         .block_size = triple(launch.block.x, launch.block.y, launch.block.z),
         .grid_size = triple(grid.x, grid.y, grid.z),
         .dynamic_shared = dynamic_shared.data()},
        kernel, arguments);
  }

  struct Unload {
    void operator()(void* handle) const { dlclose(handle); }
  };

  Device device_;
  /// Stays open, since the loader tells modules apart by their path.
  Descriptor file_;
  std::unique_ptr<void, Unload> handle_;
  const warpsweep_cpu::ModuleEntry* entry_ = nullptr;
  std::size_t tls_module_ = 0;
  Index static_shared_bytes_ = 0;
};

}  // namespace

Toolchain host_toolchain() {
  const std::string compiler = installation::host_compiler();
  const Path prelude = installation::kernels() / "harness" / "cpu_prelude.hpp";
  const auto job = [=](const Unit& unit) {
    return CompileJob{{compiler,
                       "-std=c++20",
                       "-O1",
                       "-shared",
                       "-fPIC",
                       "-pipe",
                       "-w",
                       "-fvisibility=hidden",
                       "-fno-gnu-unique",
                       "-fno-strict-aliasing",
                       "-fno-exceptions",
                       "-fmax-errors=5",
                       "-I",
                       installation::kernels(),
                       "-include",
                       prelude,
                       "-include",
                       unit.source,
                       "-o",
                       path_of(product_descriptor),
                       "-x",
                       "c++",
                       "-"},
                      entry_points(unit)};
  };
  return {split(run_tool({compiler, "--version"}).log, '\n').front(), prelude, job};
}

std::unique_ptr<Module> load_module(const std::string& binary, const Device& device) {
  return std::make_unique<HostModule>(binary, device);
}

}  // namespace warpsweep::cpu
