#include "harness/config/condition.hpp"

#include <algorithm>

namespace warpsweep {

bool allowed(const Condition& condition, const Values& keys, const Values& params) {
  for (const std::string& name : condition.names) {
    if (keys.find(name) == nullptr && std::get_if<Index>(params.find(name)) == nullptr) return true;
  }
  return condition.place.blame([&] {
    return condition.expression.holds([&](const std::string& name) {
      const Value* key = keys.find(name);
      return key != nullptr ? *key : params.at(name);
    });
  });
}

bool allowed(const std::vector<Condition>& conditions, const Values& keys, const Values& params) {
  return std::ranges::all_of(conditions, [&](const Condition& each) { return allowed(each, keys, params); });
}

}  // namespace warpsweep
