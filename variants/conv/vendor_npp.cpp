#include <algorithm>
#include <cstdint>
#include <vector>

#include "variants/conv/geometry.hpp"
#include "variants/vendor/npp.hpp"

namespace warpsweep::conv {
namespace {

/// An image as NPP describes one.
template <class T>
struct Image {
  T* pixels;
  NppiSize size;
  int row_bytes;

  Image(void* data, Dim3 shape)
      : pixels(static_cast<T*>(data)), size(npp::size_of<T>(shape)), row_bytes(size.width * int{sizeof(T)}) {}
};

/// NPP convolves, so a correlation needs its filter uploaded in reverse.
template <class T>
const T* weights_for_npp(const VendorContext& context, const Geometry& geometry, VendorCall& call) {
  const auto* filter = static_cast<const T*>(context.buffer("filter"));
  if (geometry.flip) return filter;
  const Index bytes = geometry.filter.count() * Index{sizeof(T)};
  auto* reversed = static_cast<T*>(context.allocate(bytes));
  call.upload = [=, stream = context.stream] {
    std::vector<T> weights(geometry.filter.count());
    cuda::check(cudaMemcpyAsync(weights.data(), filter, bytes, cudaMemcpyDeviceToHost, stream));
    cuda::check(cudaStreamSynchronize(stream));
    std::ranges::reverse(weights);
    cuda::check(cudaMemcpyAsync(reversed, weights.data(), bytes, cudaMemcpyHostToDevice, stream));
    cuda::check(cudaStreamSynchronize(stream));
  };
  return reversed;
}

/// NPP pads no doubles, so pixels of both types are copied as four channels of the same total width.
template <class T>
void pad(const Image<T>& from, const Image<T>& to, const Geometry& geometry, const NppStreamContext& stream) {
  const auto copy = [&]<class Channel>(Channel, auto replicate, auto constant) {
    const auto* source = reinterpret_cast<const Channel*>(from.pixels);
    auto* target = reinterpret_cast<Channel*>(to.pixels);
    const auto top = static_cast<int>(geometry.padding.y);
    const auto left = static_cast<int>(geometry.padding.x);
    const std::array<Channel, 4> zero{};
    npp::check(geometry.clamp ? replicate(source, from.row_bytes, from.size, target, to.row_bytes, to.size,
                                          top, left, stream)
                              : constant(source, from.row_bytes, from.size, target, to.row_bytes, to.size,
                                         top, left, zero.data(), stream));
  };
  if constexpr (sizeof(T) == 4) {
    copy(Npp8u{}, nppiCopyReplicateBorder_8u_C4R_Ctx, nppiCopyConstBorder_8u_C4R_Ctx);
  } else {
    copy(Npp16u{}, nppiCopyReplicateBorder_16u_C4R_Ctx, nppiCopyConstBorder_16u_C4R_Ctx);
  }
}

template <class T>
void plan_filter(const VendorContext& context, VendorCall& call) {
  const Geometry geometry = geometry_of(context.problem);
  const NppStreamContext stream = npp::stream_context(context.stream);
  const Image<T> image(context.buffer("image"), geometry.input);
  const Image<T> out(context.buffer("out"), geometry.output);
  const NppiSize taps = npp::size_of<T>(geometry.filter);
  const T* weights = weights_for_npp<T>(context, geometry, call);
  const std::string& mode = context.problem.text("mode");

  // Replicating is the only border that NPP's filters know, and only for floats. Any other is written out.
  constexpr bool has_border = std::is_same_v<T, float>;
  const bool replicated = has_border && geometry.clamp && mode == "same";
  const bool padded = !replicated && mode != "valid";
  const Dim3 whole{geometry.output.x + geometry.filter.x - 1, geometry.output.y + geometry.filter.y - 1};
  const Image<T> source =
      padded ? Image<T>(context.allocate(whole.count() * Index{sizeof(T)}), whole) : image;

  // NPP counts the anchor from the filter's far corner. Its fastest kernels want it central.
  const NppiPoint anchor{(taps.width - 1) / 2, (taps.height - 1) / 2};
  const NppiPoint offset = replicated ? NppiPoint{0, 0} : NppiPoint{taps.width / 2, taps.height / 2};
  const T* first = source.pixels + Index{offset.y} * source.size.width + offset.x;
  // Floats go through nppiFilterBorder even where they need no border: at 3x3 and 5x5, nppiFilter replicates
  // the edge of the region instead of reading the pixels around it.
  call.run = [=] {
    if (padded) pad(image, source, geometry, stream);
    if constexpr (has_border) {
      npp::check(nppiFilterBorder_32f_C1R_Ctx(first, source.row_bytes, source.size, offset, out.pixels,
                                              out.row_bytes, out.size, weights, taps, anchor,
                                              NPP_BORDER_REPLICATE, stream));
    } else {
      npp::check(nppiFilter_64f_C1R_Ctx(first, source.row_bytes, out.pixels, out.row_bytes, out.size, weights,
                                        taps, anchor, stream));
    }
  };
}

}  // namespace
}  // namespace warpsweep::conv

WARPSWEEP_VENDOR_FUNCTION(conv2d) {
  if (context.problem.text("dtype") == "f32") {
    warpsweep::conv::plan_filter<float>(context, call);
  } else {
    warpsweep::conv::plan_filter<double>(context, call);
  }
}
