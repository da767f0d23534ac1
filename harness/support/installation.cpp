#include "harness/support/installation.hpp"

#include <cstdlib>

#include "harness/support/text.hpp"

namespace warpsweep::installation {
namespace {

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string choose_tool(const char* variable, const Path& usual, const char* on_path) {
  if (std::string chosen = environment(variable); !chosen.empty()) return chosen;
  return exists(usual) ? usual.string() : on_path;
}

}  // namespace

const Path& program() {
  static const Path path = std::filesystem::read_symlink("/proc/self/exe");
  return path;
}

Path root() { return (program().parent_path() / WARPSWEEP_ROOT_FROM_PROGRAM).lexically_normal(); }

Path kernels() { return root() / "kernels"; }

Path helper(const std::string& name) { return program().parent_path() / "lib" / name; }

Path vendor_module(const std::string& library) { return helper("vendor_" + lower_case(library) + ".so"); }

Path cache() {
  if (Path chosen = environment("WARPSWEEP_CACHE"); !chosen.empty()) return chosen;
  if (const Path base = environment("XDG_CACHE_HOME"); !base.empty()) return base / "warpsweep";
  if (const Path home = environment("HOME"); !home.empty()) return home / ".cache" / "warpsweep";
  return {};
}

std::string host_compiler() { return choose_tool("WARPSWEEP_CXX", WARPSWEEP_HOST_COMPILER, "g++"); }

std::string nvcc() { return choose_tool("WARPSWEEP_NVCC", WARPSWEEP_CUDA_COMPILER, "nvcc"); }

std::string python() {
  return choose_tool("WARPSWEEP_PYTHON", program().parent_path() / "venv" / "bin" / "python", "python3");
}

}  // namespace warpsweep::installation
