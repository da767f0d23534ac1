#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/catalog/values.hpp"

namespace warpsweep {

/// An array in a file, whatever the file's format and type. It may refer to the file's bytes.
struct Numbers {
  std::vector<Index> shape;
  /// Gives the elements from row-major position `first` on. Several threads may call it at once.
  std::function<void(Index first, std::span<double> values)> read;
  /// Where an element stands in the file, such as "line 7", if its coordinates do not say.
  std::function<std::string(Index position)> place = {};
};

// These throw InputError.

Numbers decode_npy(std::string_view bytes);

/// The one or two matrices of a text file. docs/files.md has the format.
std::vector<Numbers> decode_text_matrices(std::string_view text);

}  // namespace warpsweep
