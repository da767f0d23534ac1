#include <sys/wait.h>
#include <unistd.h>

#include "harness/cli/commands.hpp"
#include "harness/support/installation.hpp"
#include "harness/support/process.hpp"

namespace warpsweep::cli {
namespace {

struct ReportOptions {
  std::vector<std::string> results;
  std::string folder;
  std::string filter;
  std::string baseline;
  bool all = false;
};

int report(const Program&, const ReportOptions& options) {
  Command command{installation::python(), installation::root() / "scripts" / "report.py",
                  "--output=" + options.folder};
  if (!options.filter.empty()) command.push_back("--filter=" + options.filter);
  if (!options.baseline.empty()) command.push_back("--baseline=" + options.baseline);
  if (options.all) command.emplace_back("--all");
  command.emplace_back("--");
  command.insert(command.end(), options.results.begin(), options.results.end());
  const int status = wait_for(spawn(command, {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}));
  if (!WIFEXITED(status)) throw MachineError(command[0] + " " + describe_exit(status));
  return WEXITSTATUS(status);
}

}  // namespace

void add_report(Program& program) {
  const auto [command, options] = program.command("report", "Draw plots and a page from results", report);
  command->add_option("results", options->results, "Result files")->type_name("RESULT")->required();
  command->add_option("-o,--output", options->folder, "The folder for the report")
      ->type_name("FOLDER")
      ->required();
  command->add_option("--filter", options->filter, "Show the points whose label matches")->type_name("REGEX");
  command->add_option("--baseline", options->baseline, "Give speed-ups over this variant, in place of naive")
      ->type_name("VARIANT");
  command->add_flag("--all", options->all, "Draw every plot, not only the hundred or so that tell most");
}

}  // namespace warpsweep::cli
