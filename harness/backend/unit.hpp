#pragma once

#include <string>
#include <vector>

#include "harness/catalog/plan.hpp"
#include "harness/support/files.hpp"

namespace warpsweep {

/// What one compile makes: a source file, and the kernels and constant symbols that are wanted from it.
struct Unit {
  Path source;
  std::vector<std::string> kernels;
  std::vector<std::string> symbols;
};

/// The unit behind a plan's steps. It has no kernels if the plan only calls libraries.
Unit unit_of(const Plan& plan);

/// Where `name` stands among a unit's kernels or symbols.
std::size_t position_of(const std::string& name, const std::vector<std::string>& names);

/// A digest of `source` and of every file that it includes, at any depth, from its own folder or kernels/.
/// Each file is read once in a process.
std::string source_digest(const Path& source);

/// Whether those files now differ from what source_digest() read.
bool source_has_changed(const Path& source);

}  // namespace warpsweep
