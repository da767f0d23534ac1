#include "harness/backend/cuda/nvrtc.hpp"

#include <fmt/core.h>

#include "harness/support/errors.hpp"
#include "harness/support/installation.hpp"
#include "harness/support/text.hpp"

namespace warpsweep::cuda {
namespace {

/// The C++ ABI mangles the int template argument 72 as "Li72E".
std::vector<int> codes_in(const std::string& mangled) {
  std::vector<int> codes;
  for (std::size_t at = mangled.find("Li"); at != std::string::npos; at = mangled.find("Li", at + 2)) {
    codes.push_back(std::stoi(mangled.substr(at + 2)));
  }
  return codes;
}

}  // namespace

Toolchain nvrtc_toolchain(int architecture) {
  const std::string program = installation::helper("nvrtc");
  const ToolOutput version = run_tool({program, "--version"});
  if (version.wait_status != 0) throw MachineError("NVRTC does not start: " + version.log);

  const Path prelude = installation::kernels() / "harness" / "signature.cuh";
  const auto job = [=](const Unit& unit) {
    Command command{program,
                    // The suffix adds wgmma, and ties the binary to the GPU that it is compiled for anyway.
                    fmt::format("-arch=sm_{}{}", architecture, architecture == 90 ? "a" : ""), "-std=c++20",
                    "-lineinfo", "--include-path=" + installation::kernels().string(),
                    "--pre-include=" + prelude.string(), "--pre-include=" + unit.source.string()};
    // Newer versions would start the driver in every compile, to consult a cache of their own.
    if (!version.log.starts_with("NVRTC 12.8")) command.emplace_back("--no-cache");
    command.emplace_back("--");
    for (const std::string& kernel : unit.kernels) {
      command.push_back("&" + kernel);
      command.push_back(
          fmt::format("&warpsweep_abi::named_after<warpsweep_abi::Signature<decltype(&{})>::Type>", kernel));
    }
    for (const std::string& symbol : unit.symbols) command.push_back("&" + symbol);
    return CompileJob{command, ""};
  };
  return {std::string(trim(version.log)), prelude, job};
}

Binary::Binary(const Unit& unit, const std::string& bytes) {
  std::size_t start = 0;
  const auto next_line = [&] {
    const std::size_t end = bytes.find('\n', start);
    return bytes.substr(std::exchange(start, end + 1), end - start);
  };
  for (std::size_t i = 0; i < unit.kernels.size(); ++i) {
    kernel_names.push_back(next_line());
    parameter_codes.push_back(codes_in(next_line()));
  }
  for (std::size_t i = 0; i < unit.symbols.size(); ++i) symbol_names.push_back(next_line());
  cubin = bytes.substr(start);
}

}  // namespace warpsweep::cuda
