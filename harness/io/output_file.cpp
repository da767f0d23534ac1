#include "harness/io/output_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/io/encode.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {

OutputFile::OutputFile(const Path& path, std::vector<Index> shape)
    : extension_(lower_case(path.extension().string())), shape_(std::move(shape)) {
  const std::vector<std::string> known{".npy", ".txt",  ".csv", ".tsv", ".png",
                                       ".jpg", ".jpeg", ".pgm", ".ppm"};
  if (std::ranges::count(known, extension_) == 0) {
    throw InputError(path.string() + ": " + unknown_name("file extension", extension_, known));
  }
  const bool is_colour = shape_.size() == 3 && shape_[2] == 3 && extension_ != ".pgm";
  const bool fits = is_image() ? shape_.size() == 2 || is_colour : extension_ == ".npy" || shape_.size() <= 2;
  if (!fits || (extension_.starts_with(".jp") && std::ranges::max(shape_) > 65500)) {
    throw InputError(fmt::format("{}: a {} file cannot hold an output of shape ({}); use .npy", path.string(),
                                 extension_, fmt::join(shape_, ", ")));
  }
  path_ = writable_path(path);
  try {
    const AtomicFile trial(path_);
  } catch (const MachineError& error) {
    throw InputError(error.what());
  }
}

bool OutputFile::is_image() const {
  return extension_ != ".npy" && extension_ != ".txt" && !extension_.ends_with("sv");
}

Index OutputFile::write(const Array& array) const {
  AtomicFile file(path_);
  Index saturated = 0;
  if (is_image()) {
    saturated = write_image(array, file);
  } else if (extension_ == ".npy") {
    encode_npy(array, shape_, file);
  } else {
    const char separator = extension_ == ".csv" ? ',' : extension_ == ".tsv" ? '\t' : ' ';
    encode_text_matrix(array, shape_.size() == 2 ? shape_[1] : 1, separator, file);
  }
  file.commit();
  return saturated;
}

Index OutputFile::write_image(const Array& array, AtomicFile& file) const {
  const int copies = extension_ == ".ppm" && shape_.size() == 2 ? 3 : 1;
  Pixels pixels{static_cast<const std::uint8_t*>(array.data), shape_[1], shape_[0],
                shape_.size() == 3 ? 3 : copies};
  std::vector<std::uint8_t> bytes;
  Index saturated = 0;
  if (array.type != DType::u8 || copies > 1) {
    bytes.reserve(array.count * copies);
    with_type(array.type, [&]<class T>(T) {
      for (const T value : array.as<T>()) {
        const double whole = std::rint(static_cast<double>(value));
        const double kept = whole > 0 ? std::min(whole, 255.0) : 0;
        if (kept != whole) ++saturated;
        for (int copy = 0; copy < copies; ++copy) bytes.push_back(static_cast<std::uint8_t>(kept));
      }
    });
    pixels.samples = bytes.data();
  }
  (extension_ == ".png"            ? encode_png
   : extension_.starts_with(".jp") ? encode_jpeg
                                   : encode_netpbm)(pixels, file);
  return saturated;
}

}  // namespace warpsweep
