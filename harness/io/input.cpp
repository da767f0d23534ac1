#include "harness/io/input.hpp"

#include "harness/catalog/data.hpp"
#include "harness/io/image.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t largest_input_file = std::size_t{4} << 30;

}  // namespace

InputSummary summarize_input(const Path& path) {
  // Each worker reads it again, which a pipe or a device would not bear.
  if (std::error_code error; exists(path, error) && !is_regular_file(path, error)) {
    throw InputError(path.string() + " is not a regular file");
  }
  const std::string bytes = read_file(path, largest_input_file);
  try {
    const Image image = decode_image(bytes);
    return {{image.height(), image.width()}, digest(bytes)};
  } catch (const InputError& error) {
    throw InputError(path.string() + ": " + error.what());
  }
}

void load_input(const Path& path, const std::string& expected_digest, const Array& array) {
  const std::string bytes = read_file(path, largest_input_file);
  if (digest(bytes) != expected_digest) throw InputError(path.string() + " changed during the run");
  const Image image = decode_image(bytes);
  fill_with(array, [&](Index pixel) { return image.gray(pixel); });
}

}  // namespace warpsweep
