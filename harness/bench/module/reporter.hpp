#pragma once

#include <benchmark/benchmark.h>

#include <memory>
#include <set>
#include <string>
#include <vector>

namespace warpsweep {

/// Passes on all runs but those of the cases in `left_out`. The library's own way to fail a run writes a time
/// of zero, which compare.py reads as a gain of 100%.
class OmittingReporter : public benchmark::BenchmarkReporter {
 public:
  OmittingReporter(benchmark::BenchmarkReporter& inner, const std::set<std::string>& left_out)
      : inner_(inner), left_out_(left_out) {}

  bool ReportContext(const Context& context) override {
    inner_.SetOutputStream(&GetOutputStream());
    inner_.SetErrorStream(&GetErrorStream());
    return inner_.ReportContext(context);
  }

  /// The library reports a case only after its last repetition.
  void ReportRuns(const std::vector<Run>& runs) override {
    if (!runs.empty() && !left_out_.contains(runs.front().run_name.function_name)) inner_.ReportRuns(runs);
  }

  void Finalize() override { inner_.Finalize(); }

 private:
  benchmark::BenchmarkReporter& inner_;
  const std::set<std::string>& left_out_;
};

/// The reporter for a value of --benchmark_out_format.
inline std::unique_ptr<benchmark::BenchmarkReporter> file_reporter(const std::string& format) {
  if (format == "console")
    return std::make_unique<benchmark::ConsoleReporter>(benchmark::ConsoleReporter::OO_None);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  if (format == "csv") return std::make_unique<benchmark::CSVReporter>();
#pragma GCC diagnostic pop
  return std::make_unique<benchmark::JSONReporter>();
}

}  // namespace warpsweep
