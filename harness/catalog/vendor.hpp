#pragma once

#include <functional>
#include <string>

#include "harness/catalog/values.hpp"
#include "harness/support/errors.hpp"

struct CUstream_st;

namespace warpsweep {

/// What the harness lends a vendor function. Everything outlives the VendorCall.
struct VendorContext {
  const Values& problem;
  CUstream_st* stream;
  /// The device address of an input or of "out".
  std::function<void*(const std::string& name)> buffer;
  /// Device memory of the call's own, poisoned like any scratch buffer.
  std::function<void*(Index bytes)> allocate;
};

struct VendorCall {
  /// Timed: enqueues the work on the stream.
  std::function<void()> run;
  /// Untimed and optional: runs after new inputs were uploaded, to lay one out as the library wants it.
  std::function<void()> upload = {};
};

using VendorFunction = void(const VendorContext& context, VendorCall& call);

}  // namespace warpsweep

/// Defines the function behind a LibraryCall. Its body is untimed: it makes handles, chooses an algorithm and
/// fills in `call`. It throws Skip for a problem that the library cannot do.
#define WARPSWEEP_VENDOR_FUNCTION(name)                                    \
  extern "C" __attribute__((visibility("default"))) void warpsweep_##name( \
      const warpsweep::VendorContext& context, warpsweep::VendorCall& call)
