// The one rule by which an output is right or wrong. The GPU and the host both apply it.
#pragma once

#ifdef __CUDACC__
#define WARPSWEEP_EVERYWHERE __host__ __device__
#else
#define WARPSWEEP_EVERYWHERE
#endif

namespace warpsweep {

/// NaN is right only where the reference has it too, or where an infinite tolerance says that a finite sum
/// may overflow on its way.
template <class T>
WARPSWEEP_EVERYWHERE bool acceptable(T got, T expected, T tolerance) {
  if (got == expected || (got != got && expected != expected)) return true;
  if (tolerance - tolerance != 0) return expected - expected == 0;
  return tolerance > 0 && double(got) - double(expected) <= tolerance &&
         double(expected) - double(got) <= tolerance;
}

/// What a comparison of arrays adds up to.
struct Tally {
  unsigned long long wrong = 0;
  double largest_error = 0;
  double squared_error = 0;
  double squared_expected = 0;

  template <class T>
  WARPSWEEP_EVERYWHERE void count(T got, T expected, T tolerance) {
    if (!acceptable(got, expected, tolerance)) {
      ++wrong;
    } else if (tolerance > 0) {
      const double error = got > expected ? double(got) - expected : double(expected) - got;
      if (error > largest_error) largest_error = error;
      squared_error += error * error;
      squared_expected += double(expected) * expected;
    }
  }

  WARPSWEEP_EVERYWHERE void add(const Tally& other) {
    wrong += other.wrong;
    if (other.largest_error > largest_error) largest_error = other.largest_error;
    squared_error += other.squared_error;
    squared_expected += other.squared_expected;
  }
};

}  // namespace warpsweep
