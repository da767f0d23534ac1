#pragma once

#include "harness/config/point.hpp"
#include "harness/support/json.hpp"

/// What a supervisor and its worker say to each other, as objects of one key:
///
///   to the worker           its answer
///   settings                machine, or no_gpu
///   prefetch: a point       none
///   ceilings                ceilings
///   evaluate: points        any number of stage, then outcomes (with "broken" if the worker must be
///   replaced)
///
/// In place of any answer, "fatal" stops the run.
namespace warpsweep::protocol {

/// The first argument of the program when it is to be a worker.
constexpr const char* worker_command = "__worker";
constexpr int socket_descriptor = 3;
/// See ProblemData.
constexpr int store_descriptor = 4;

Json encode(const Settings& settings);
Settings decode_settings(const Json& json);

Json encode(const Point& point);
Point decode_point(const Json& json, const Catalog& catalog);

}  // namespace warpsweep::protocol
