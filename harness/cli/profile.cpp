#include <fmt/core.h>

#include "harness/cli/sweeping.hpp"
#include "harness/profile/nsight_compute.hpp"
#include "harness/profile/nsight_systems.hpp"
#include "harness/results/summary.hpp"

namespace warpsweep::cli {
namespace {

struct ProfileOptions : ConfigOptions {
  bool counters = false;
  bool all = false;
  std::string tool;
};

std::string find_tool(const ProfileOptions& options) {
  std::string tool = !options.tool.empty() ? options.tool : options.counters ? "ncu" : "nsys";
  try {
    run_tool({tool, "--version"});
    return tool;
  } catch (const MachineError& error) {
    throw InputError(
        fmt::format("{}\nInstall Nsight {}, which comes with the CUDA Toolkit, and put it on the PATH or "
                    "pass --tool FILE. "
                    "It may already be under /opt/nvidia or /usr/local/cuda/bin.",
                    error.what(), options.counters ? "Compute" : "Systems"));
  }
}

int profile(const Program& program, const ProfileOptions& options) {
  if (Path(options.target).extension() == ".nsys-rep") {
    fmt::print("{}", summarize_trace(find_tool(options), options.target));
    return 0;
  }
  const Config config = load_config(program.catalog, options.target, options.words);
  const Workload workload = options.workload_of(config);
  const std::string tool = find_tool(options);
  Settings settings = options.applied_to(config.settings);
  if (settings.backend == "cpu") throw InputError("profile needs a GPU, and cannot use the cpu backend");
  settings.backend = "cuda";

  FinishedSweep sweep = options.run(program, config, settings, workload);
  std::vector<replay::Entry> entries;
  std::vector<PointResult*> chosen;
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    PointResult& result = sweep.results.points[i];
    if (!result.outcome.timing || (!options.all && result.standing != "best")) continue;
    entries.push_back({&sweep.points[i], result.time_us()});
    chosen.push_back(&result);
  }
  if (entries.empty()) return sweep.status;
  fmt::print(stderr, "Profiling {} of the points with {}\n", entries.size(), tool);

  if (options.counters) {
    for (const auto& [position, counters] : collect_counters(tool, entries, settings))
      chosen.at(position)->counters = counters;
    write_results(writable_path(sweep.path), sweep.results);
    fmt::print("\n{}", counter_tables(sweep.results.points));
    fmt::print(stderr, "Added the counters to {}\n", sweep.path.string());
  } else {
    const Path report = Path(sweep.path).replace_extension(".nsys-rep");
    record_trace(tool, entries, settings, report);
    fmt::print(stderr, "Wrote {}\n", report.string());
    fmt::print("\n{}", summarize_trace(tool, report));
  }
  return sweep.status;
}

}  // namespace

void add_profile(Program& program) {
  const auto [command, options] =
      program.command("profile", "Run a sweep, and then its best points under Nsight", profile);
  options->add_with_target(*command, "A config file, an algorithm, or a trace to summarize");
  command->add_flag("--counters", options->counters,
                    "Add Nsight Compute's counters to the result file, instead of tracing");
  command->add_flag("--all", options->all, "Profile every timed point, not only each variant's best");
  command->add_option("--tool", options->tool, "The nsys or ncu to use, if it is not on the PATH")
      ->type_name("FILE");
}

}  // namespace warpsweep::cli
