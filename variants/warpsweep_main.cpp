#include "harness/cli/main.hpp"

#include "variants/catalog.hpp"

int main(int argc, char** argv) { return warpsweep::main(argc, argv, warpsweep::builtin_catalog()); }
