#include <algorithm>

#include "variants/vendor/npp.hpp"

WARPSWEEP_VENDOR_FUNCTION(grayscale) {
  using namespace warpsweep;
  using Rgb = std::array<Npp8u, 3>;
  const NppiSize size =
      npp::size_of<Rgb>({context.problem.integer("width"), context.problem.integer("height")});
  const auto* image = static_cast<const Npp8u*>(context.buffer("image"));
  auto* out = static_cast<Npp8u*>(context.buffer("out"));
  call.run = [=, stream = npp::stream_context(context.stream)] {
    // NPP's launch fails where an image has more rows than its grid can cover.
    constexpr int band = 1 << 17;
    for (Index top = 0; top < size.height; top += band) {
      const NppiSize part{size.width, static_cast<int>(std::min<Index>(band, size.height - top))};
      npp::check(nppiRGBToGray_8u_C3C1R_Ctx(image + top * size.width * 3, size.width * int{sizeof(Rgb)},
                                            out + top * size.width, size.width, part, stream));
    }
  };
}
