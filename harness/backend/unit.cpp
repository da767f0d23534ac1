#include "harness/backend/unit.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "harness/support/installation.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {
namespace {

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

/// The file name in an #include line, or nothing. Conditions are ignored: a file too many does no harm.
std::string_view included_name(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#')) return {};
  line = trim(line.substr(1));
  const std::size_t open = line.find_first_of("\"<");
  if (!line.starts_with("include") || open == std::string_view::npos) return {};
  line.remove_prefix(open + 1);
  return line.substr(0, line.find_first_of("\">"));
}

void gather_sources(const Path& file, std::set<Path>& seen, std::string& digests) {
  std::error_code error;
  if (!is_regular_file(file, error) || !seen.insert(canonical(file)).second) return;
  const std::string text = read_file(file);
  digests += digest(text);
  for (const std::string& line : split(text, '\n')) {
    const std::string_view name = included_name(line);
    if (name.empty()) continue;
    gather_sources(file.parent_path() / name, seen, digests);
    gather_sources(installation::kernels() / name, seen, digests);
  }
}

std::string read_digest(const Path& source) {
  std::set<Path> seen;
  std::string digests;
  gather_sources(source, seen, digests);
  return digest(digests);
}

}  // namespace

Unit unit_of(const Plan& plan) {
  Unit unit{.source = installation::kernels() / plan.source, .kernels = {}, .symbols = {}};
  for (const auto* steps : {&plan.uploads, &plan.steps}) {
    for (const Step& step : *steps) {
      if (const auto* launch = std::get_if<Launch>(&step)) add_once(unit.kernels, launch->kernel);
      if (const auto* copy = std::get_if<CopyToConstant>(&step)) add_once(unit.symbols, copy->symbol);
      if (const auto* table = std::get_if<TableToConstant>(&step)) add_once(unit.symbols, table->symbol);
    }
  }
  return unit;
}

std::size_t position_of(const std::string& name, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw std::logic_error(name + " was not compiled");
  return found - names.begin();
}

std::string source_digest(const Path& source) {
  static std::mutex mutex;
  static std::map<Path, std::string> known;
  const std::scoped_lock lock(mutex);
  std::string& result = known[source];
  if (result.empty()) result = read_digest(source);
  return result;
}

bool source_has_changed(const Path& source) { return read_digest(source) != source_digest(source); }

}  // namespace warpsweep
