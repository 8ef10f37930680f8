// Reading a failed Result aborts, as do xtensor's errors. newlib's abort raises a signal, which
// links malloc, so this one traps. A firmware's own takes its place.
#include <cstdlib>

extern "C" [[gnu::weak]] void abort() { __builtin_trap(); }
