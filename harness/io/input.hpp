#pragma once

#include <string>
#include <vector>

#include "harness/catalog/buffer.hpp"
#include "harness/support/files.hpp"

namespace warpsweep {

struct InputSummary {
  std::vector<Index> shape;
  std::string digest;
};

/// Decodes the whole file, so that any damage shows before work starts. Throws InputError, naming the file.
InputSummary summarize_input(const Path& path);

/// Fills `array` from the file, which must still have the digest that summarize_input() found.
void load_input(const Path& path, const std::string& expected_digest, const Array& array);

}  // namespace warpsweep
