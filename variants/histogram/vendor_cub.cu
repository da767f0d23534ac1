#include <climits>
#include <cub/device/device_histogram.cuh>
#include <vector>

#include "variants/vendor/cub.hpp"

WARPSWEEP_VENDOR_FUNCTION(histogram) {
  using warpsweep::Index;
  const Index n = context.problem.integer("n");
  // Below INT_MAX, CUB counts in an int, and a block's last stride goes past n.
  warpsweep::skip_unless(n >= INT_MAX || n < INT_MAX - (1 << 24),
                         "CUB's offsets overflow just below 2^31 bytes");
  const auto low = static_cast<int>(context.problem.integer("low"));
  const auto high = static_cast<int>(context.problem.integer("high"));
  const auto width = static_cast<int>(context.problem.integer("bin_width"));
  const auto* samples = static_cast<const unsigned char*>(context.buffer("bytes"));
  auto* out = static_cast<unsigned*>(context.buffer("out"));
  cudaStream_t stream = context.stream;

  std::vector<int> edges;
  for (int edge = low; edge < high; edge += width) edges.push_back(edge);
  edges.push_back(high);
  const auto levels = static_cast<int>(edges.size());

  if ((high - low) % width == 0) {
    call.run = warpsweep::with_cub_workspace(context, [=](void* workspace, std::size_t& bytes) {
      return cub::DeviceHistogram::HistogramEven(workspace, bytes, samples, out, levels, low, high, n,
                                                 stream);
    });
    return;
  }

  // The last bin is narrow, so the edges are spelled out.
  const Index edge_bytes = levels * Index{sizeof(int)};
  auto* device_edges = static_cast<int*>(context.allocate(edge_bytes));
  call.upload = [=] {
    warpsweep::cuda::check(
        cudaMemcpyAsync(device_edges, edges.data(), edge_bytes, cudaMemcpyHostToDevice, stream));
  };
  call.run = warpsweep::with_cub_workspace(context, [=](void* workspace, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramRange(workspace, bytes, samples, out, levels, device_edges, n,
                                                stream);
  });
}
