#pragma once

#include <set>

#include "harness/catalog/algorithm.hpp"
#include "harness/user/formula.hpp"

namespace warpsweep::user {

/// A variant's "differences": the ways in which a user's kernel does not do just what ours do.
class Differences {
 public:
  /// `values` are the names of the problem keys, params and defines. Throws InputError.
  Differences(const std::optional<Node>& node, const std::vector<std::string>& inputs,
              const std::vector<std::string>& values);

  const std::vector<std::string>& in_words() const { return words_; }
  const Leeway& leeway() const { return leeway_; }
  Diagnoses tolerated() const { return tolerated_; }

  /// Why the kernel is not meant for this point, or else nothing.
  std::string objection(const Scope& scope) const;
  /// The buffer that holds this one in the kernel's type.
  std::string converted(const std::string& name) const;
  /// The buffer that the kernel gets where the config names this one.
  std::string buffer_for(const std::string& name) const;
  /// Adds the buffers that stand in, and the steps that prepare them.
  void prepare(Plan& plan, const Layout& layout) const;

 private:
  void read_tolerance(const Node& node);
  void read_types(const Node& node, std::vector<std::string> buffers);

  std::string out_starts_as_;
  std::set<std::string> overwritten_;
  std::map<std::string, DType> types_;
  std::vector<Formula> only_;
  Leeway leeway_;
  Diagnoses tolerated_;
  std::vector<std::string> words_;
};

}  // namespace warpsweep::user
