#include "variants/catalog.hpp"

namespace warpsweep {

Catalog builtin_catalog() { return {conv2d(), scan()}; }

}  // namespace warpsweep
