// An NVTX tool, loaded through NVTX_INJECTION64_PATH as a profiler's is. It prints each range as it begins.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdio>
#include <string>

namespace {

int depth = 0;

nvtxDomainHandle_t create_domain(const char* name) {
  static const std::string kept = name;
  return reinterpret_cast<nvtxDomainHandle_t>(const_cast<char*>(kept.c_str()));
}

int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {
  std::fprintf(stderr, "nvtx %s %d %s\n", reinterpret_cast<const char*>(domain), depth, event->message.ascii);
  return depth++;
}

int pop(nvtxDomainHandle_t) {
  if (--depth == 0) std::fputs("nvtx closed\n", stderr);
  return depth;
}

}  // namespace

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
  *table[NVTX_CBID_CORE2_DomainCreateA] = reinterpret_cast<NvtxFunctionPointer>(create_domain);
  *table[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push);
  *table[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}
