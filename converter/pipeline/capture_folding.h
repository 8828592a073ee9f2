#pragma once

#include "pipeline/load.h"

namespace tconv {

// Leaves of a raw profile's captures and threads only what its summary and its warnings need, so
// that it does not grow with its inputs. It does nothing if samples are told apart by thread.
void fold_captures(LoadedProfile& raw);

}  // namespace tconv
