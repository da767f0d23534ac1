#pragma once

#include "harness/run/crew.hpp"
#include "harness/run/fingerprint.hpp"
#include "harness/run/output.hpp"

namespace warpsweep {

/// Makes the results of a run's points: from outcomes, or from what an output holds of an earlier run.
class Recorder {
 public:
  /// `output` may be null.
  Recorder(const Crew& crew, Output* output)
      : crew_(crew), output_(output), fingerprints_(crew.machine(), crew.settings()) {}

  /// The point's earlier result if that still holds, and else one that is_to_do().
  PointResult recall(const Point& point);
  /// How many of the output's earlier points recall() has found unchanged.
  std::size_t recalled() const { return recalled_; }

  /// The result of a point that `member` ran, with its rates and fingerprint.
  PointResult result(const Crew::Member& member, const Point& point, Outcome outcome);
  void journal(const PointResult& result) const;

 private:
  const Crew& crew_;
  Output* output_;
  Fingerprints fingerprints_;
  std::size_t recalled_ = 0;
};

inline bool is_to_do(const PointResult& result) { return result.fingerprint.empty(); }

}  // namespace warpsweep
