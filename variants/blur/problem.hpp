#pragma once

#include "harness/catalog/algorithm.hpp"

namespace warpsweep::blurs {

/// blur without its variants.
Algorithm problem();

}  // namespace warpsweep::blurs
