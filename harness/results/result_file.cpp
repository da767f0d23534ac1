#include "harness/results/result_file.hpp"

#include <fmt/core.h>

#include "harness/support/text.hpp"

namespace warpsweep {
namespace {

/// The JSON library copies values recursively, so a deep enough file would overflow the stack.
void refuse_deep_nesting(std::string_view text) {
  constexpr int deepest = 100;
  int depth = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') is_in_string = !is_in_string;
    if (text[i] == '\\') ++i;
    if (is_in_string || i == text.size()) continue;
    if (text[i] == ']' || text[i] == '}') --depth;
    if ((text[i] == '[' || text[i] == '{') && ++depth > deepest)
      throw InputError("it is nested too deeply to be a result");
  }
}

}  // namespace

void check_schema_version(const Json& header) {
  if (!header.is_object() || !header.contains("schema_version")) {
    throw InputError("it is not a result of warpsweep, since it has no schema_version");
  }
  if (header["schema_version"] != schema_version) {
    throw InputError(fmt::format("its schema_version is {}, and this warpsweep reads {}",
                                 printable(to_line(header["schema_version"])), schema_version));
  }
}

ResultFile read_results(const Path& path) {
  const std::string text = read_file(path);
  try {
    refuse_deep_nesting(text);
    const Json json = Json::parse(text);
    check_schema_version(json);
    return {as_object(json.at("context")), json.at("points")};
  } catch (const Json::exception& error) {
    throw InputError(
        fmt::format("{} is damaged or cut short: {}", path.string(), printable(error.what(), 300)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot use {}: {}", path.string(), error.what()));
  }
}

void write_results(const Path& path, const ResultFile& results) {
  constexpr std::size_t buffered_bytes = 1 << 20;
  AtomicFile file(path);
  std::string text = fmt::format("{{\"schema_version\":{},\n\"context\":{},\n\"points\":[", schema_version,
                                 to_line(results.context));
  const char* separator = "\n";
  for (const PointResult& point : results.points) {
    text += std::exchange(separator, ",\n") + to_line(point);
    if (text.size() >= buffered_bytes) file.write(std::exchange(text, {}));
  }
  file.write(text + "\n]}\n");
  file.sync();
  file.commit();
}

}  // namespace warpsweep
