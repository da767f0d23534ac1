#pragma once

#include "harness/support/files.hpp"
#include "harness/support/process.hpp"

namespace warpsweep::slurm {

/// A sweep as a job array with a task for each shard, and a job that merges them.
struct Submission {
  /// The words of `warpsweep run`, without those that name the shard and its file.
  Command run;
  int shards = 1;
  /// For each task. It is 0 on the cpu backend.
  int gpus = 1;
  Path output;
  bool replaces_output = false;
  /// The user's, for sbatch: for both jobs, and for the merge alone.
  Command options;
  Command merge_options;

  /// Holds the shards' results and the jobs' logs.
  Path folder() const { return output.string() + ".shards"; }
};

/// Both sbatch commands with their scripts, as a shell would take them.
std::string describe(const Submission& submission);

struct Jobs {
  std::string array;
  std::string merge;
};

/// Submits both jobs or neither. With `afresh`, it removes earlier shards once Slurm has accepted both.
/// Throws InputError with Slurm's own words.
Jobs submit(const Submission& submission, bool afresh);

}  // namespace warpsweep::slurm
