#include <fmt/core.h>

#include "harness/cli/sweeping.hpp"
#include "harness/config/config.hpp"
#include "harness/config/points.hpp"
#include "harness/results/summary.hpp"

namespace warpsweep::cli {
namespace {

struct RunOptions : SweepOptions {
  std::string target;
  std::vector<std::string> words;
  bool dry_run = false;
};

int run(const Program& program, const RunOptions& options) {
  const Config config = load_config(program.catalog, options.target, options.words);
  const std::vector<Point> points = points_of(config.sweeps, LabelFilter(options.filter));
  if (points.empty()) throw std::runtime_error("no point ran: \"where\" and --filter leave none");
  if (options.dry_run) {
    for (const Point& point : points) fmt::print("{}\n", label(point));
    fmt::print("{} point{}\n", points.size(), points.size() == 1 ? "" : "s");
    return 0;
  }

  const Path path =
      options.output.empty() ? default_output(config.name, options.existing()) : Path(options.output);
  Output output(path, options.existing());
  Supervisor supervisor(options.applied_to(config.settings));
  announce(supervisor.machine(), points.size());
  SweepRun sweep(supervisor, points, &output,
                 {{"arguments", program.arguments}, {"config", config.source.json()}});
  return run_and_summarize(sweep, ladder_tables, path);
}

}  // namespace

void add_run(Program& program) {
  const auto [command, options] = program.command("run", "Validate and time the points of a sweep", run);
  command->add_option("target", options->target, "A config file, or an algorithm")
      ->type_name("CONFIG|ALGORITHM")
      ->required();
  command->add_option("values", options->words, "Problem keys, params, inputs, variants or settings")
      ->type_name("KEY=V[,V...]");
  options->add_to(*command, "The result file. The default is a new one in results/");
  command->add_flag("--dry-run", options->dry_run, "List the points, and run none");
}

}  // namespace warpsweep::cli
