#pragma once

/// What this process may take of the machine.
namespace warpsweep {

/// The number of cores that this process may use.
int usable_cores();
/// From here on, usable_cores() is this process's share among so many.
void share_cores_among(int processes);

/// Bytes of memory that this process can still take, within the limit of its control group.
double available_memory();

}  // namespace warpsweep
