#pragma once

#include <vector>

namespace warpsweep {

// All of these need at least one sample.

double median(std::vector<double> samples);

/// The distance between the quartiles, as a share of the median.
double spread(const std::vector<double>& samples);

struct Interval {
  double low;
  double high;
};

Interval quartiles(std::vector<double> samples);

/// Where the true median lies, with about 95% confidence. It comes from ranks, and so assumes no
/// distribution.
Interval median_interval(std::vector<double> samples);

}  // namespace warpsweep
