#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/config/sweep.hpp"
#include "harness/support/installation.hpp"
#include "harness/support/text.hpp"

namespace warpsweep::cli {
namespace {

struct NewOptions {
  std::string algorithm;
  std::string folder;
  bool force = false;
};

int start_kernel(const Program& program, const NewOptions& options) {
  const std::string& name = find_algorithm(program.catalog, options.algorithm).name;
  std::vector<std::pair<Path, std::string>> files;
  for (const std::string& file : {name + ".cu", name + ".json"}) {
    const Path path = Path(options.folder) / file;
    if (!options.force && exists(symlink_status(path)))
      throw InputError(path.string() + " exists; pass -o with another folder, or --force to replace it");
    files.emplace_back(path, read_file(installation::kernels() / "starters" / file));
  }
  for (const auto& [path, text] : files) {
    AtomicFile file(writable_path(path));
    file.write(text);
    file.commit();
  }
  fmt::print(
      "Wrote {0} and {1}. Put your kernel in the first, and then:\n  warpsweep check {2}\n  warpsweep run "
      "{2}\n",
      files[0].first.string(), files[1].first.string(), for_shell(files[1].first.string()));
  return 0;
}

}  // namespace

void add_new(Program& program) {
  const auto [command, options] =
      program.command("new", "Write a working kernel and its config, to start from", start_kernel);
  command->add_option("algorithm", options->algorithm, "What the kernel computes")
      ->type_name("ALGORITHM")
      ->required();
  command->add_option("-o,--output", options->folder, "Where to write them. The default is here")
      ->type_name("FOLDER");
  command->add_flag("--force", options->force, "Replace files of the same names");
}

}  // namespace warpsweep::cli
