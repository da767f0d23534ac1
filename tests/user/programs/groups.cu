#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void sum(const int* in, int* out, int n) {
  cg::thread_block block = cg::this_thread_block();
  auto warp = cg::tiled_partition<32>(block);
  int i = block.group_index().x * block.size() + block.thread_rank();
  int v = i < n ? in[i] : 0;
  for (int d = warp.size() / 2; d > 0; d /= 2) v += warp.shfl_down(v, d);
  cg::sync(block);
  if (warp.thread_rank() == 0) atomicAdd(out, v);
}
