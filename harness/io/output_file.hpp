#pragma once

#include "harness/catalog/buffer.hpp"
#include "harness/support/files.hpp"

namespace warpsweep {

/// An array's file, in the format that its extension names. It appears whole or not at all.
class OutputFile {
 public:
  /// Throws InputError if the format is unknown or cannot hold that shape, or the file cannot be written.
  OutputFile(const Path& path, std::vector<Index> shape);

  /// Returns the number of values that an image's 8 bits could not hold, and that were saturated.
  Index write(const Array& array) const;

 private:
  bool is_image() const;
  Index write_image(const Array& array, AtomicFile& file) const;

  Path path_;
  std::string extension_;
  std::vector<Index> shape_;
};

}  // namespace warpsweep
