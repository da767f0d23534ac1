#include "variants/reduce/problem.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace warpsweep::reductions {
namespace {

Layout layout(const Values& problem) {
  const DType type = dtype_of(problem);
  return {.inputs = {input_buffer("values", type, problem, {"n"})},
          .output = {"out", type, {1}},
          .flops = is_float(type) ? static_cast<double>(problem.integer("n") - 1) : 0};
}

/// Data that is all negative for max and all positive for min, so that a stray zero shows, and whose only
/// extreme is at `place`.
Trial planted_extreme(const std::string& op, const std::string& where, Index place) {
  const Index sign = op == "max" ? -1 : 1;
  const auto generate = [=](const std::vector<Array>& inputs, Random random) {
    fill_with(inputs[0],
              [=](Index i) { return sign * (i == place ? 2 : 3 + static_cast<Index>(random(i) >> 41)); });
  };
  return {(sign < 0 ? "negative data with the maximum " : "positive data with the minimum ") + where, true,
          generate};
}

std::vector<Trial> trials(const Values& problem) {
  const std::string& op = problem.text("op");
  std::vector<Trial> all{random_trial()};
  if (op == "sum") {
    if (is_float(dtype_of(problem))) all.push_back(small_integer_trial());
    return all;
  }

  const Index n = problem.integer("n");
  all.front().exact = true;
  all.push_back(planted_extreme(op, "last", n - 1));
  // Host memory holds every trial, so long inputs go without the rest.
  if (n == 1 || n > 1 << 24) return all;
  // An edge for all smaller tiles whose size is a power of two.
  const auto edge = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(n - 1)));
  all.push_back(planted_extreme(op, "first", 0));
  all.push_back(planted_extreme(op, "at a tile's end", edge - 1));
  all.push_back(planted_extreme(op, "at a tile's start", edge));
  return all;
}

/// Combines `term(value)` over all values. The chunks are fixed, so no result depends on the number of
/// threads.
template <class T, class Term, class Combine>
auto fold(const Array& array, Term term, Combine combine) {
  constexpr Index chunk_size = 1 << 18;
  const std::span<const T> values = array.as<T>();
  const Index chunks = ceil_div(array.count, chunk_size);
  std::vector<decltype(term(T{}))> partials(chunks);
#pragma omp parallel for if (chunks > 1)
  for (Index chunk = 0; chunk < chunks; ++chunk) {
    const Index end = std::min(array.count, (chunk + 1) * chunk_size);
    auto partial = term(values[chunk * chunk_size]);
    for (Index i = chunk * chunk_size + 1; i < end; ++i) partial = combine(partial, term(values[i]));
    partials[chunk] = partial;
  }
  return std::accumulate(partials.begin() + 1, partials.end(), partials.front(), combine);
}

template <class T>
void find_extreme(const Array& values, bool is_max, const Expected& expected) {
  const auto better = [=](T a, T b) { return std::isnan(a) || (is_max ? a > b : a < b) ? a : b; };
  expected.values.as<T>()[0] = fold<T>(values, [](T value) { return value; }, better);
}

void add_floats(const Array& values, const Expected& expected) {
  const double sum = fold<float>(values, [](double value) { return value; }, std::plus{});
  expected.values.as<float>()[0] = static_cast<float>(sum);
  if (expected.tolerance.count == 0) return;
  const double magnitude = fold<float>(values, [](double value) { return std::abs(value); }, std::plus{});
  expected.tolerance.as<float>()[0] =
      expected.error_bound<float>(static_cast<double>(values.count), magnitude);
}

void reference(const Values& problem, const std::vector<Array>& inputs, const Expected& expected) {
  const std::string& op = problem.text("op");
  const bool floats = is_float(dtype_of(problem));
  if (op != "sum") {
    (floats ? find_extreme<float> : find_extreme<std::int32_t>)(inputs[0], op == "max", expected);
  } else if (floats) {
    add_floats(inputs[0], expected);
  } else {
    expected.values.as<std::uint32_t>()[0] =
        fold<std::uint32_t>(inputs[0], [](std::uint32_t value) { return value; }, std::plus{});
  }
}

}  // namespace

DType value_type(const Request& request) {
  const DType type = request.layout.output.type;
  return type == DType::i32 && request.problem.text("op") == "sum" ? DType::u32 : type;
}

std::string combiner(const Request& request) {
  const std::string& op = request.problem.text("op");
  const char* extreme = op == "max" ? "reduction::Max" : "reduction::Min";
  return instance(op == "sum" ? "reduction::Sum" : extreme, value_type(request));
}

Algorithm problem() {
  return {.name = "reduce",
          .summary = "The sum, maximum or minimum of an array. Sums of i32 wrap.",
          .keys = {{.name = "n", .fallback = 1 << 24, .maximum = Index{1} << 40},
                   choice("op", {"sum", "max", "min"}),
                   choice("dtype", {"f32", "i32"})},
          .layout = layout,
          .trials = trials,
          .reference = reference,
          .check = {.sizes = {"n"},
                    .cases = {{},
                              {{"op", "max"}},
                              // With blocks of 96, enough tiles for a third level of the hierarchy.
                              {{"n", 70001}, {"dtype", "i32"}},
                              {{"n", 4099}, {"op", "min"}},
                              {{"n", 4099}, {"op", "max"}, {"dtype", "i32"}},
                              {{"n", 4099}, {"op", "min"}, {"dtype", "i32"}},
                              // With blocks of 96, more tiles than one group of tuned's tree holds.
                              {{"n", 120011}}}}};
}

}  // namespace warpsweep::reductions
