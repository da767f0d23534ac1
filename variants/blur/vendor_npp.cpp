#include <array>

#include "harness/catalog/wall_clock.hpp"
#include "variants/vendor/npp.hpp"

namespace warpsweep {
namespace {

/// The time of a second run, once the first has loaded the kernels.
double trial_time(const std::function<void()>& run, cudaStream_t stream) {
  const auto finish = [&] {
    run();
    cuda::check(cudaStreamSynchronize(stream));
  };
  finish();
  return microseconds_of(finish);
}

void plan_box_filter(const VendorContext& context, VendorCall& call) {
  const Values& problem = context.problem;
  skip_unless(problem.text("border") == "clamp", "NPP's box filter only repeats edge pixels");
  const auto channels = static_cast<int>(problem.integer("channels"));
  const Dim3 shape{problem.integer("width"), problem.integer("height")};
  const NppiSize size =
      channels == 1 ? npp::size_of<Npp8u>(shape) : npp::size_of<std::array<Npp8u, 3>>(shape);
  const auto radius = static_cast<int>(problem.integer("radius"));

  const auto with = [&](auto filter, auto... workspace) -> std::function<void()> {
    return [=, image = static_cast<const Npp8u*>(context.buffer("image")),
            out = static_cast<Npp8u*>(context.buffer("out")), stream = npp::stream_context(context.stream)] {
      npp::check(filter(image, size.width * channels, size, {0, 0}, out, size.width * channels, size,
                        {2 * radius + 1, 2 * radius + 1}, {radius, radius}, NPP_BORDER_REPLICATE,
                        workspace..., stream));
    };
  };
  call.run = with(channels == 1 ? nppiFilterBoxBorder_8u_C1R_Ctx : nppiFilterBoxBorder_8u_C3R_Ctx);

  // NPP has a second filter, for large windows on large images. The size of its workspace must fit in an int.
  if (radius < 2 || shape.count() < (1 << 20) || shape.count() * channels > (1 << 28)) return;
  int bytes = 0;
  npp::check(nppiFilterBoxBorderAdvancedGetDeviceBufferSize(size, channels, &bytes));
  const auto advanced =
      with(channels == 1 ? nppiFilterBoxBorderAdvanced_8u_C1R_Ctx : nppiFilterBoxBorderAdvanced_8u_C3R_Ctx,
           static_cast<Npp8u*>(context.allocate(bytes)));
  if (trial_time(advanced, context.stream) < trial_time(call.run, context.stream)) call.run = advanced;
}

}  // namespace
}  // namespace warpsweep

WARPSWEEP_VENDOR_FUNCTION(blur) { warpsweep::plan_box_filter(context, call); }
