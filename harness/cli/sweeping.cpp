#include "harness/cli/sweeping.hpp"

#include <fmt/core.h>

#include <csignal>

#include "harness/config/points.hpp"
#include "harness/results/summary.hpp"

namespace warpsweep::cli {

void SweepOptions::add_to(CLI::App& command, const std::string& output_help) {
  command.add_option("-o,--output", output, output_help)->type_name("FILE");
  add_backend_option(command, backend);
  command.add_option("--filter", filter, "Only the points whose label matches, as in grep -E")
      ->type_name("REGEX");
  CLI::Option* go_on = command.add_flag("--resume", resume, "Keep the finished points of the result file");
  command.add_flag("--force", force, "Replace the result file")->excludes(go_on);
  command.add_flag("--no-guard-bands", no_guard_bands,
                   "Allocate buffers at their exact size, so that compute-sanitizer sees every overrun");
}

Settings SweepOptions::applied_to(Settings settings) const {
  if (!backend.empty()) settings.backend = backend;
  settings.guard_bands = !no_guard_bands;
  return settings;
}

void Target::add_target(CLI::App& command, const std::string& help) {
  command.add_option("target", target, help)->type_name("CONFIG|ALGORITHM")->required();
  command.add_option("values", words, "Problem keys, params, inputs, variants or settings")
      ->type_name("KEY=V[,V...]");
}

void ConfigOptions::add_with_target(CLI::App& command, const std::string& target_help) {
  add_target(command, target_help);
  add_to(command, "The result file. The default is a new one in results/");
}

std::vector<Point> ConfigOptions::points_of(const Config& config) const {
  std::vector<Point> points = warpsweep::points_of(config.sweeps, LabelFilter(filter));
  if (points.empty()) throw std::runtime_error("no point ran: \"where\" and --filter leave none");
  return points;
}

FinishedSweep ConfigOptions::run(const Program& program, const Config& config, const Settings& settings,
                                 const std::vector<Point>& points) const {
  const Path path = output.empty() ? default_output(config.name, existing()) : Path(output);
  Output file(path, existing());
  Supervisor supervisor(settings);
  announce(supervisor.machine(), points.size());
  SweepRun sweep(supervisor, points, &file,
                 {{"arguments", program.arguments}, {"config", config.source.json()}});
  const int status = run_and_summarize(sweep, ladder_tables, path);
  return {status, path, std::move(sweep).results()};
}

void announce(const Machine& machine, std::size_t points) {
  std::string place = machine.device.name;
  if (machine.backend == "cpu") place = "the cpu backend, which validates and reports no times";
  if (!machine.why_no_gpu.empty()) place += " (no GPU answers: " + machine.why_no_gpu + ")";
  fmt::print(stderr, "{} point{} on {}\n", points, points == 1 ? "" : "s", place);
}

int run_and_summarize(SweepRun& sweep, std::string (*tables)(std::span<PointResult>),
                      const std::string& output) {
  // A reader that goes away, as `head` does, must not end a run before its result is written.
  std::signal(SIGPIPE, SIG_IGN);
  const auto summarize = [&] {
    std::fputs((tables(sweep.points()) + closing_lines(sweep.points())).c_str(), stdout);
  };
  try {
    sweep.run();
  } catch (const Interrupted&) {
    summarize();
    if (!output.empty() && !sweep.points().empty()) {
      fmt::print(stderr, "The finished points are in {}; --resume goes on from there\n", output);
    }
    throw;
  }
  summarize();
  std::fflush(stdout);
  if (!output.empty()) fmt::print(stderr, "Wrote {}\n", output);

  const auto& points = sweep.points();
  if (std::ranges::any_of(points, [](const PointResult& point) { return is_failure(point.outcome.status); }))
    return 1;
  if (std::ranges::any_of(points,
                          [](const PointResult& point) { return point.outcome.status == Status::ok; }))
    return 0;
  fmt::print(stderr, "warpsweep: no point ran\n");
  return 1;
}

}  // namespace warpsweep::cli
