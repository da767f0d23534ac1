#include "harness/run/protocol.hpp"

#include <nlohmann/json.hpp>

#include "harness/support/text.hpp"

namespace warpsweep::protocol {

Json encode(const Settings& settings) {
  return Json::array({settings.backend, settings.device_index, settings.timeout_s, settings.cache,
                      settings.seed, settings.timed, settings.guard_bands});
}

Settings decode_settings(const Json& json) {
  return {json[0], json[1], json[2], json[3], json[4], json[5], json[6]};
}

Json encode(const Point& point) {
  Json files = Json::array();
  for (const InputFile& file : point.problem->files) {
    // A path travels as bytes, since it need not be UTF-8.
    const std::vector<unsigned char> path(file.path.native().begin(), file.path.native().end());
    files.push_back(Json::array({file.name, file.shown, path, file.digest}));
  }
  return Json::array(
      {point.problem->algorithm->name, point.problem->keys, files, point.variant->name, point.params});
}

Point decode_point(const Json& json, const Catalog& catalog) {
  const Algorithm* algorithm = find_named(catalog, json[0].get<std::string>());
  const auto problem = std::make_shared<Problem>(Problem{algorithm, json[1].get<Values>()});
  for (const Json& file : json[2]) {
    const auto path = file[2].get<std::vector<unsigned char>>();
    problem->files.push_back({file[0], file[1], std::string(path.begin(), path.end()), file[3]});
  }
  return {problem, find_named(algorithm->variants, json[3].get<std::string>()), json[4].get<Values>()};
}

}  // namespace warpsweep::protocol
