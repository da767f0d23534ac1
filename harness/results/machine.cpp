#include "harness/results/machine.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace warpsweep {

std::string model_of(const Machine& machine) {
  if (machine.backend == "cpu") return "the cpu backend";
  const Device& device = machine.device;
  return fmt::format("{} (sm_{}, {} multiprocessors)", device.name, device.architecture,
                     device.multiprocessors);
}

void to_json(Json& json, const Ceilings& ceilings) {
  json = {{"read_gb_per_s", rounded(ceilings.read_gb_per_s)},
          {"copy_gb_per_s", rounded(ceilings.copy_gb_per_s)},
          {"f32_gflop_per_s", rounded(ceilings.f32_gflop_per_s)},
          {"f64_gflop_per_s", rounded(ceilings.f64_gflop_per_s)},
          {"empty_launch_us", rounded(ceilings.empty_launch_us)}};
}

void from_json(const Json& json, Ceilings& ceilings) {
  ceilings = {json.at("read_gb_per_s"), json.at("copy_gb_per_s"), json.at("f32_gflop_per_s"),
              json.at("f64_gflop_per_s"), json.at("empty_launch_us")};
}

void to_json(Json& json, const Machine& machine) {
  const Device& device = machine.device;
  json["backend"] = machine.backend;
  if (!machine.why_no_gpu.empty()) json["why_no_gpu"] = machine.why_no_gpu;
  json["device"] = device.name;
  json["properties"] = Json::object();
  if (machine.backend == "cuda") {
    json["properties"] = {{"architecture", device.architecture},
                          {"multiprocessors", device.multiprocessors},
                          {"threads_per_block", device.threads_per_block},
                          {"shared_bytes_per_block", device.shared_bytes_per_block},
                          {"l2_bytes", device.l2_bytes},
                          {"memory_bytes", device.memory_bytes}};
  }
  json["ceilings"] = machine.ceilings ? Json(*machine.ceilings) : Json::object();
  json["versions"] = machine.versions;
}

void from_json(const Json& json, Machine& machine) {
  machine.backend = json.at("backend");
  machine.why_no_gpu = json.value("why_no_gpu", "");
  machine.device = {.name = json.at("device")};
  if (const Json& properties = json.at("properties"); !properties.empty()) {
    machine.device = {json.at("device"),
                      properties.at("architecture"),
                      properties.at("multiprocessors"),
                      properties.at("threads_per_block"),
                      properties.at("shared_bytes_per_block"),
                      properties.at("l2_bytes"),
                      properties.at("memory_bytes")};
  }
  if (!json.at("ceilings").empty()) machine.ceilings = json["ceilings"].get<Ceilings>();
  json.at("versions").get_to(machine.versions);
}

}  // namespace warpsweep
