#include "harness/config/overrides.hpp"

#include "harness/support/text.hpp"

namespace warpsweep {

Overrides::Overrides(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos)
      throw InputError("expected KEY=VALUE, but found \"" + printable(word) + "\"");
    const std::string name = lower_case(trim(word.substr(0, equals)));
    if (find_named(words_, name) != nullptr) {
      throw InputError(printable(word) + ": this key is repeated; separate a key's values with commas");
    }
    words_.push_back({name, word.substr(equals + 1)});
  }
}

std::optional<Node> Overrides::take(const std::string& name, bool split_at_commas) {
  asked_.insert(name);
  const Word* word = find_named(words_, name);
  if (word == nullptr) return std::nullopt;
  return Node::typed(split_at_commas ? split(word->value, ',') : std::vector{word->value},
                     printable(name + "=" + word->value));
}

void Overrides::refuse_unused() const {
  for (const Word& word : words_) {
    if (asked_.contains(word.name)) continue;
    throw InputError("command line: " + unknown_name("key", word.name, {asked_.begin(), asked_.end()}));
  }
}

}  // namespace warpsweep
