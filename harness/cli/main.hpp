#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep {

/// The whole command line, over the algorithms of `catalog`. Returns the exit status.
int main(int argc, char** argv, const Catalog& catalog);

}  // namespace warpsweep
