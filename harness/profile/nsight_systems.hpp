#pragma once

#include "harness/profile/replay.hpp"

namespace warpsweep {

/// Writes a trace of the points to `report`, whose extension is .nsys-rep. Throws MachineError, which says
/// what to do.
void record_trace(const std::string& nsys, const std::vector<replay::Entry>& entries,
                  const Settings& settings, const Path& report);

/// Asks nsys for the GPU time of each NVTX range in such a trace, and returns range_tables() of that.
std::string summarize_trace(const std::string& nsys, const Path& report);

/// A table for each point, from the CSV of nsys's report nvtx_gpu_proj_trace.
std::string range_tables(std::string_view csv);

}  // namespace warpsweep
