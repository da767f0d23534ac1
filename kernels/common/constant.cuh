// All 64 KiB of constant memory, as one array. A kernel file can use it with one type.
#pragma once

template <class T>
__constant__ T constant_bank[65536 / sizeof(T)];
