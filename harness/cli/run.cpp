#include <fmt/core.h>

#include "harness/cli/sweeping.hpp"

namespace warpsweep::cli {
namespace {

struct RunOptions : ConfigOptions {
  bool dry_run = false;
};

/// A search's points depend on the times, so it is listed as a whole.
void list_workload(const Workload& workload) {
  for (const Point& point : workload.points) fmt::print("{}\n", label(point));
  for (const Search& search : workload.searches) {
    const SearchSpace space(search);
    fmt::print("{}: {} search of {}, seed {}, for {}\n", label(search), search.rules().strategy,
               describe_space(space.size(), space.is_listed()), search.rules().seed,
               describe_budget(search.rules()));
  }
  fmt::print("{}\n", count_work(workload.points.size(), workload.searches.size()));
}

int run(const Program& program, const RunOptions& options) {
  const Config config = load_config(program.catalog, options.target, options.words);
  const Workload workload = options.workload_of(config);
  if (!options.dry_run)
    return options.run(program, config, options.applied_to(config.settings), workload).status;
  list_workload(workload);
  return 0;
}

}  // namespace

void add_run(Program& program) {
  const auto [command, options] = program.command("run", "Validate and time the points of a sweep", run);
  options->add_with_target(*command, "A config file, or an algorithm");
  command->add_flag("--dry-run", options->dry_run, "List the points, and run none");
}

}  // namespace warpsweep::cli
