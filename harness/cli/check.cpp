#include "harness/cli/sweeping.hpp"
#include "harness/config/check_points.hpp"
#include "harness/config/points.hpp"
#include "harness/results/summary.hpp"

namespace warpsweep::cli {
namespace {

struct CheckOptions : SweepOptions {
  std::vector<std::string> algorithms;
  double timeout_s = Settings().timeout_s;
};

int check(const Program& program, const CheckOptions& options) {
  std::vector<const Algorithm*> algorithms;
  algorithms.reserve(program.catalog.size());
  for (const std::string& name : options.algorithms)
    algorithms.push_back(&find_algorithm(program.catalog, name));
  if (algorithms.empty()) {
    for (const Algorithm& algorithm : program.catalog) algorithms.push_back(&algorithm);
  }
  if (options.resume && options.output.empty())
    throw InputError("check --resume needs the result file: pass -o FILE");
  const LabelFilter filter(options.filter);
  std::optional<Output> output;
  if (!options.output.empty()) output.emplace(options.output, options.existing());

  Supervisor supervisor(options.applied_to({.timeout_s = options.timeout_s, .timed = false}));
  std::vector<Point> points = check_points(algorithms, supervisor.machine().device);
  std::erase_if(points, [&](const Point& point) { return !filter.keeps(point); });
  announce(supervisor.machine(), points.size());
  SweepRun sweep(supervisor, points, output ? &*output : nullptr, {{"arguments", program.arguments}});
  return run_and_summarize(sweep, status_table, options.output);
}

}  // namespace

void add_check(Program& program) {
  const auto [command, options] =
      program.command("check", "Validate every variant at awkward sizes, without timing", check);
  command->add_option("algorithms", options->algorithms, "The default is all")->type_name("ALGORITHM");
  options->add_to(*command, "Also write a result file");
  command->add_option("--timeout", options->timeout_s, "The seconds that one point may run")
      ->check(CLI::Range(0.001, 1e6));
}

}  // namespace warpsweep::cli
