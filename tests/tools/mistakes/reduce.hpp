#pragma once

#include "harness/catalog/algorithm.hpp"
#include "harness/support/installation.hpp"
#include "harness/support/text.hpp"

namespace warpsweep {

inline void plant_reduce(Catalog& catalog) {
  const auto plan = [](const Request& request) {
    skip_unless(request.problem.text("op") == "max" && dtype_of(request.problem) == DType::f32,
                "the mistake is in a maximum of floats");
    constexpr Index block = 64;
    const Index n = request.problem.integer("n");
    const Index blocks = ceil_div(n, 2 * block);
    Plan result{.source = installation::root() / "tests/tools/mistakes/reduce.cuh", .tile = {2 * block}};
    const Pointer maxima = result.add_scratch("maxima", DType::f32, blocks);
    result.steps = {Launch{"mistakes::start_maximum<void>", {}, {}, {Pointer{"out"}}},
                    Launch{instance("mistakes::integer_atomic_max", block),
                           {blocks},
                           {block},
                           {Pointer{"values"}, n, maxima, Pointer{"out"}}}};
    return result;
  };
  find_named(catalog, "reduce")->add({.name = "integer_atomic_max", .plan = plan});
}

}  // namespace warpsweep
