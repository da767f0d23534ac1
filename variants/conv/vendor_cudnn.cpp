#include <algorithm>
#include <array>
#include <climits>
#include <span>
#include <vector>

#include "variants/conv/geometry.hpp"
#include "variants/vendor/cudnn.hpp"

namespace warpsweep::conv {
namespace {

struct Descriptors {
  cudnn::Owned<cudnnTensorStruct> input{cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor};
  cudnn::Owned<cudnnTensorStruct> out{cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor};
  cudnn::Owned<cudnnFilterStruct> filter{cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor};
  cudnn::Owned<cudnnConvolutionStruct> convolution{cudnnCreateConvolutionDescriptor,
                                                   cudnnDestroyConvolutionDescriptor};
};

Descriptors describe(const Geometry& geometry, cudnnDataType_t type) {
  // cuDNN has two or three spatial axes, so a signal is an image of one row.
  const int axes = std::max(geometry.rank, 2);
  const auto spatial = [&](Dim3 shape) {
    const std::array sides{static_cast<int>(shape.z), static_cast<int>(shape.y), static_cast<int>(shape.x)};
    return std::vector<int>(sides.end() - axes, sides.end());
  };
  const auto with_one_channel = [&](Dim3 shape) {
    std::vector<int> sides = spatial(shape);
    sides.insert(sides.begin(), {1, 1});
    return sides;
  };
  const auto set_tensor = [&](cudnnTensorDescriptor_t tensor, Dim3 shape) {
    cudnn::check(cudnnSetTensorNdDescriptorEx(tensor, CUDNN_TENSOR_NCHW, type, axes + 2,
                                              with_one_channel(shape).data()));
  };
  Descriptors descriptors;
  set_tensor(descriptors.input, geometry.input);
  set_tensor(descriptors.out, geometry.output);
  cudnn::check(cudnnSetFilterNdDescriptor(descriptors.filter, type, CUDNN_TENSOR_NCHW, axes + 2,
                                          with_one_channel(geometry.filter).data()));
  const std::array ones{1, 1, 1};
  cudnn::check(cudnnSetConvolutionNdDescriptor(
      descriptors.convolution, axes, spatial(geometry.padding).data(), ones.data(), ones.data(),
      geometry.flip ? CUDNN_CONVOLUTION : CUDNN_CROSS_CORRELATION, type));
  cudnn::check(cudnnSetConvolutionMathType(descriptors.convolution, CUDNN_FMA_MATH));
  return descriptors;
}

/// The fastest algorithm, by cuDNN's own trial runs, that sums the products as they are. FFT and Winograd
/// transform them first, and so are not exact on integers.
cudnnConvolutionFwdAlgoPerf_t fastest_direct(cudnnHandle_t handle, const Descriptors& descriptors) {
  std::array<cudnnConvolutionFwdAlgoPerf_t, CUDNN_CONVOLUTION_FWD_ALGO_COUNT> ranking{};
  int found = 0;
  cudnn::check(cudnnFindConvolutionForwardAlgorithm(
      handle, descriptors.input, descriptors.filter, descriptors.convolution, descriptors.out,
      static_cast<int>(ranking.size()), &found, ranking.data()));
  for (const auto& candidate : std::span(ranking).first(found)) {
    if (candidate.status == CUDNN_STATUS_SUCCESS && candidate.algo <= CUDNN_CONVOLUTION_FWD_ALGO_DIRECT) {
      return candidate;
    }
  }
  throw Skip("cuDNN has no direct algorithm for this problem");
}

template <class T>
void plan_convolution(const VendorContext& context, VendorCall& call, cudnnDataType_t type) {
  const Geometry geometry = geometry_of(context.problem);
  const std::string& mode = context.problem.text("mode");
  skip_unless(!geometry.clamp || mode == "valid", "cuDNN pads only with zeros");
  skip_unless(mode != "same" || geometry.filter.count() % 2 == 1,
              "this cuDNN call pads both sides alike, so mode=same needs odd filter sides");
  skip_unless(geometry.input.count() <= INT_MAX && geometry.output.count() <= INT_MAX,
              "this cuDNN call takes fewer than 2^31 elements");

  cudnnHandle_t handle = cudnn::handle(context.stream);
  const Descriptors descriptors = describe(geometry, type);
  const cudnnConvolutionFwdAlgoPerf_t best = fastest_direct(handle, descriptors);
  void* workspace = context.allocate(static_cast<Index>(best.memory));
  call.run = [=, input = context.buffer(names_of(geometry.rank).input), filter = context.buffer("filter"),
              out = context.buffer("out")] {
    const T one = 1;
    const T zero = 0;
    cudnn::check(cudnnConvolutionForward(handle, &one, descriptors.input, input, descriptors.filter, filter,
                                         descriptors.convolution, best.algo, workspace, best.memory, &zero,
                                         descriptors.out, out));
  };
}

}  // namespace
}  // namespace warpsweep::conv

WARPSWEEP_VENDOR_FUNCTION(conv) {
  if (context.problem.text("dtype") == "f32") {
    warpsweep::conv::plan_convolution<float>(context, call, CUDNN_DATA_FLOAT);
  } else {
    warpsweep::conv::plan_convolution<double>(context, call, CUDNN_DATA_DOUBLE);
  }
}
