#include <fmt/core.h>

#include "harness/cli/sweeping.hpp"

namespace warpsweep::cli {
namespace {

struct RunOptions : ConfigOptions {
  bool dry_run = false;
};

int run(const Program& program, const RunOptions& options) {
  const Config config = load_config(program.catalog, options.target, options.words);
  const std::vector<Point> points = options.points_of(config);
  if (!options.dry_run)
    return options.run(program, config, options.applied_to(config.settings), points).status;
  for (const Point& point : points) fmt::print("{}\n", label(point));
  fmt::print("{} point{}\n", points.size(), points.size() == 1 ? "" : "s");
  return 0;
}

}  // namespace

void add_run(Program& program) {
  const auto [command, options] = program.command("run", "Validate and time the points of a sweep", run);
  options->add_with_target(*command, "A config file, or an algorithm");
  command->add_flag("--dry-run", options->dry_run, "List the points, and run none");
}

}  // namespace warpsweep::cli
