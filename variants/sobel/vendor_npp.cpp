#include "variants/vendor/npp.hpp"

WARPSWEEP_VENDOR_FUNCTION(sobel) {
  namespace npp = warpsweep::npp;
  const NppiSize size =
      npp::size_of<Npp16s>({context.problem.integer("width"), context.problem.integer("height")});
  const int out_row_bytes = size.width * int{sizeof(Npp16s)};
  const auto* image = static_cast<const Npp8u*>(context.buffer("image"));
  // No magnitude reaches 2^15, so NPP's signed output has the same bits as ours.
  auto* out = static_cast<Npp16s*>(context.buffer("out"));

  // Null pointers turn off the other outputs: gx, gy and the angle.
  call.run = [=, stream = npp::stream_context(context.stream)] {
    npp::check(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
        image, size.width, size, {0, 0}, nullptr, 0, nullptr, 0, out, out_row_bytes, nullptr, 0, size,
        NPP_MASK_SIZE_3_X_3, nppiNormL2, NPP_BORDER_REPLICATE, stream));
  };
}
