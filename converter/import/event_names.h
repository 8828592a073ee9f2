#pragma once

#include <string_view>

#include "profile/rows.h"

namespace tconv {

Event off_cpu_event();

// For an event as perf spells it, such as "cpu_core/cycles/ppp" or "cpu-clock:u". The result is the
// one that its perf.data would give.
Event event_named(std::string_view text);

}  // namespace tconv
