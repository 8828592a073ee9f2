#include "import/event_names.h"

namespace tconv {

Event off_cpu_event() {
  return {.name = "off-cpu", .is_clock = true, .is_wall_clock = true, .unit = "nanoseconds"};
}

Event event_named(std::string_view text) {
  std::string_view name = text;
  std::string_view modifiers;
  const size_t mark = text.find_last_of(":/");
  if (mark != std::string_view::npos &&
      text.find_first_not_of("ukhIGHpPSDWe", mark + 1) == std::string_view::npos) {
    name = text.substr(0, mark);
    modifiers = text.substr(mark + 1);
  }
  for (const std::string_view core : {"cpu_core/", "cpu_atom/", "cpu/"}) {
    if (name.starts_with(core)) name.remove_prefix(core.size());
  }
  if (name == "offcpu-time" || name == "off-cpu") return off_cpu_event();
  if (name == "cpu-cycles") name = "cycles";

  const bool is_clock = name == "cpu-clock" || name == "task-clock" || name == "wall";
  Event event{std::string(name), is_clock, name == "wall", is_clock || name == "cycles"};
  const bool user = modifiers.find('u') != std::string_view::npos;
  if (user != (modifiers.find('k') != std::string_view::npos)) event.name += user ? ":u" : ":k";
  return event;
}

}  // namespace tconv
