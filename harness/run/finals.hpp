#pragma once

#include <set>

#include "harness/run/ledger.hpp"

namespace warpsweep {

/// Measures each variant's finalists again, interleaved, once no worker adds to the ledger any more. A final
/// from before `--resume` stands, unless its variant is among those that have been `searched_on` since.
void remeasure_finalists(Crew::Member& member, Ledger& ledger, const std::set<const Variant*>& searched_on);

}  // namespace warpsweep
