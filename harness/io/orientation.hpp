#pragma once

#include "harness/io/image.hpp"

namespace warpsweep {

/// Turns an image upright, as the Orientation tag in its Exif block says. A camera stores the rows in the
/// order of its sensor. A block that has no such tag, or is damaged, leaves the image as it is.
Image upright(Image image, std::string_view exif);

}  // namespace warpsweep
