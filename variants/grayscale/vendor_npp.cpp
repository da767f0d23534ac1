#include <array>

#include "variants/vendor/npp.hpp"

WARPSWEEP_VENDOR_FUNCTION(grayscale) {
  using namespace warpsweep;
  using Rgb = std::array<Npp8u, 3>;
  const NppiSize size =
      npp::size_of<Rgb>({context.problem.integer("width"), context.problem.integer("height")});
  const auto* image = static_cast<const Npp8u*>(context.buffer("image"));
  auto* out = static_cast<Npp8u*>(context.buffer("out"));
  call.run = [=, stream = npp::stream_context(context.stream)] {
    npp::check(
        nppiRGBToGray_8u_C3C1R_Ctx(image, size.width * int{sizeof(Rgb)}, out, size.width, size, stream));
  };
}
