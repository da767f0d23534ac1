#include "variants/vendor/npp.hpp"

WARPSWEEP_VENDOR_FUNCTION(blur) {
  namespace npp = warpsweep::npp;
  const warpsweep::Values& problem = context.problem;
  warpsweep::skip_unless(problem.text("border") == "clamp", "NPP's box filter only repeats edge pixels");

  const bool is_gray = problem.integer("channels") == 1;
  const warpsweep::Dim3 shape{problem.integer("width"), problem.integer("height")};
  const NppiSize size = is_gray ? npp::size_of<Npp8u>(shape) : npp::size_of<std::array<Npp8u, 3>>(shape);
  const int row_bytes = size.width * (is_gray ? 1 : 3);
  const auto radius = static_cast<int>(problem.integer("radius"));
  const auto filter = is_gray ? nppiFilterBoxBorder_8u_C1R_Ctx : nppiFilterBoxBorder_8u_C3R_Ctx;
  const auto* image = static_cast<const Npp8u*>(context.buffer("image"));
  auto* out = static_cast<Npp8u*>(context.buffer("out"));

  call.run = [=, stream = npp::stream_context(context.stream)] {
    npp::check(filter(image, row_bytes, size, {0, 0}, out, row_bytes, size, {2 * radius + 1, 2 * radius + 1},
                      {radius, radius}, NPP_BORDER_REPLICATE, stream));
  };
}
