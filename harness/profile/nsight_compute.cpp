#include "harness/profile/nsight_compute.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/profile/tool_csv.hpp"
#include "harness/results/ranking.hpp"
#include "harness/results/summary.hpp"
#include "harness/support/table.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {
namespace {

// Only sums are asked for, so that a plan's kernels add up before any ratio is taken.
namespace metric {
constexpr const char* dram_read = "dram__bytes_read.sum";
constexpr const char* dram_write = "dram__bytes_write.sum";
constexpr const char* l1_hits = "l1tex__t_sectors_lookup_hit.sum";
constexpr const char* l1_misses = "l1tex__t_sectors_lookup_miss.sum";
constexpr const char* l2_hits = "lts__t_sectors_lookup_hit.sum";
constexpr const char* l2_misses = "lts__t_sectors_lookup_miss.sum";
constexpr const char* load_sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";
constexpr const char* load_requests = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum";
constexpr const char* bank_conflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum";
constexpr const char* thread_instructions = "smsp__thread_inst_executed.sum";
constexpr const char* warp_instructions = "smsp__inst_executed.sum";
constexpr const char* generic_atomics = "smsp__inst_executed_op_generic_atom.sum";
constexpr const char* global_reductions = "smsp__inst_executed_op_global_red.sum";
constexpr const char* shared_atomics = "smsp__inst_executed_op_shared_atom.sum";
constexpr const char* warp_cycles = "sm__warps_active.sum";
constexpr const char* active_cycles = "sm__cycles_active.sum";
constexpr const char* warp_slots = "device__attribute_max_warps_per_multiprocessor";
constexpr std::array all{dram_read,         dram_write,          l1_hits,           l1_misses,
                         l2_hits,           l2_misses,           load_sectors,      load_requests,
                         bank_conflicts,    thread_instructions, warp_instructions, generic_atomics,
                         global_reductions, shared_atomics,      warp_cycles,       active_cycles,
                         warp_slots};
}  // namespace metric

constexpr std::array stall_reasons{
    "barrier",          "branch_resolving", "dispatch_stall",  "drain",
    "imc_miss",         "lg_throttle",      "long_scoreboard", "math_pipe_throttle",
    "membar",           "mio_throttle",     "no_instruction",  "not_selected",
    "short_scoreboard", "sleeping",         "tex_throttle",    "wait"};

std::string stall_metric(const char* reason) {
  return fmt::format("smsp__warps_issue_stalled_{}.sum", reason);
}

Counters counters_of(const std::vector<CsvRow>& kernels) {
  const auto sum = [&](std::string_view column) {
    double total = 0;
    for (const CsvRow& kernel : kernels) total += number_at(kernel, column);
    return total;
  };
  const auto ratio = [](double part, double whole) {
    return whole > 0 ? std::optional(part / whole) : std::nullopt;
  };
  using namespace metric;
  return {.kernels = std::ssize(kernels),
          .dram_read_bytes = sum(dram_read),
          .dram_write_bytes = sum(dram_write),
          .bank_conflicts = sum(bank_conflicts),
          .atomics = sum(generic_atomics) + sum(global_reductions) + sum(shared_atomics),
          .l1_hit_rate = ratio(sum(l1_hits), sum(l1_hits) + sum(l1_misses)),
          .l2_hit_rate = ratio(sum(l2_hits), sum(l2_hits) + sum(l2_misses)),
          .sectors_per_request = ratio(sum(load_sectors), sum(load_requests)),
          .active_threads_per_warp = ratio(sum(thread_instructions), sum(warp_instructions)),
          .achieved_occupancy =
              ratio(sum(warp_cycles), sum(active_cycles) * number_at(kernels.front(), warp_slots)),
          .top_stall = std::ranges::max(stall_reasons, {},
                                        [&](const char* reason) { return sum(stall_metric(reason)); })};
}

Row counter_row(const PointResult& point, const Counters& counters) {
  const auto percent = [](std::optional<double> share) {
    return share ? fmt::format("{:.0f}%", 100 * *share) : "-";
  };
  const auto number = [](std::optional<double> value) { return value ? fmt::format("{:.1f}", *value) : "-"; };
  return {point.variant,
          to_string(point.params),
          format_bytes(counters.dram_read_bytes),
          format_bytes(counters.dram_write_bytes),
          percent(counters.l1_hit_rate),
          percent(counters.l2_hit_rate),
          number(counters.sectors_per_request),
          fmt::format("{:.3g}", counters.bank_conflicts),
          number(counters.active_threads_per_warp),
          fmt::format("{:.3g}", counters.atomics),
          percent(counters.achieved_occupancy),
          counters.top_stall};
}

}  // namespace

std::map<std::size_t, Counters> collect_counters(const std::string& ncu,
                                                 const std::vector<replay::Entry>& entries,
                                                 const Settings& settings) {
  std::vector<std::string> metrics(metric::all.begin(), metric::all.end());
  for (const char* reason : stall_reasons) metrics.push_back(stall_metric(reason));
  try {
    const std::string log =
        replay::run_under({ncu, "--clock-control=none",
                           settings.cache == Cache::cold ? "--cache-control=all" : "--cache-control=none",
                           "--profile-from-start=off", "--nvtx", "--print-nvtx-rename=kernel", "--csv",
                           "--page=raw", "--print-units=base", "--metrics=" + join(metrics, ",")},
                          entries, settings, replay::Purpose::counters);
    std::map<std::size_t, Counters> counters = parse_counters(log);
    if (counters.empty()) throw MachineError("ncu counted no kernel:\n" + printable(log, 2000));
    return counters;
  } catch (const MachineError& error) {
    if (std::string_view(error.what()).find("ERR_NVGPUCTRPERM") == std::string_view::npos) throw;
    throw MachineError(
        "the driver denies this user the GPU's counters (ERR_NVGPUCTRPERM). Run as root, with --cap-add "
        "SYS_ADMIN in a container, or have "
        "the module nvidia loaded with NVreg_RestrictProfilingToAdminUsers=0");
  }
}

std::map<std::size_t, Counters> parse_counters(std::string_view csv) {
  std::map<std::size_t, std::vector<CsvRow>> kernels;
  for (const CsvRow& row : read_tool_csv(csv, "Kernel Name")) {
    if (const auto range = replay::parse_range(row.at("Kernel Name"))) kernels[range->first].push_back(row);
  }
  std::map<std::size_t, Counters> counters;
  for (const auto& [position, rows] : kernels) counters[position] = counters_of(rows);
  return counters;
}

std::string counter_tables(std::span<PointResult> points) {
  std::string text;
  for (const Ladder& ladder : ladders_of(points)) {
    std::vector<Row> rows{{"variant", "params", "DRAM read", "written", "L1 hits", "L2 hits", "sectors",
                           "conflicts", "threads", "atomics", "occupancy", "top stall"}};
    for (const auto& variant : ladder) {
      for (const PointResult* point : variant) {
        if (point->counters) rows.push_back(counter_row(*point, *point->counters));
      }
    }
    if (rows.size() > 1) text += problem_heading(*ladder[0][0]) + format_table(rows, "<<>>>>>>>>><") + '\n';
  }
  return text;
}

}  // namespace warpsweep
