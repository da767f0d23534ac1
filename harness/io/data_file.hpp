#pragma once

#include <memory>

#include "harness/catalog/buffer.hpp"
#include "harness/io/image.hpp"
#include "harness/io/numbers.hpp"
#include "harness/support/files.hpp"

namespace warpsweep {

/// A user's file of input data: an image, a .npy array or text, told apart by their contents, or plain bytes.
/// Every error is an InputError that names the file.
class DataFile {
 public:
  /// Decodes it, so that any damage shows before work starts.
  DataFile(Path path, Content content);

  const Path& path() const { return path_; }
  const std::string& digest() const;

  /// The number of arrays in it: 1, or 2 for some text files.
  int parts() const { return image_ ? 1 : static_cast<int>(parts_.size()); }
  /// Where the second array starts.
  std::string second_part_place() const { return parts_.at(1).place(0); }
  bool is_image() const { return image_ != nullptr; }

  /// An image has the shape (height, width), and a last side of 3 if it is in colour and `input` takes
  /// colour.
  std::vector<Index> shape(int part, const Buffer& input) const;

  /// Converts one array to the type and order of `input`, whose shape it must fit, and stores it at `target`.
  /// With a null target it only checks that every value can be converted.
  void load(int part, const Buffer& input, void* target) const;

 private:
  Numbers numbers(int part, const Buffer& input) const;

  Path path_;
  MappedFile bytes_;
  std::unique_ptr<Image> image_;
  std::vector<Numbers> parts_;
  mutable std::string digest_;
};

/// Whether the input's sides are an image's height, width and channels.
inline bool has_channels(const Buffer& input) { return input.axes.size() == 3 && input.axes[0] == "height"; }

}  // namespace warpsweep
