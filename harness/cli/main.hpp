#pragma once

#include "harness/catalog/algorithm.hpp"
#include "harness/support/installation.hpp"

namespace warpsweep {

// The CMake target warpsweep::warpsweep tells an outside program where the warpsweep that it links lies.
#ifndef WARPSWEEP_LINKED_ROOT
#define WARPSWEEP_LINKED_ROOT ""
#define WARPSWEEP_LINKED_HELPERS ""
#endif

/// The whole command line, over the algorithms of `catalog`. Returns the exit status.
int main(int argc, char** argv, const Catalog& catalog,
         const installation::Parts& linked = {WARPSWEEP_LINKED_ROOT, WARPSWEEP_LINKED_HELPERS});

}  // namespace warpsweep
