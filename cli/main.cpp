#include "base/descriptors.h"
#include "base/large_allocator.h"
#include "cli/commands.h"
#include "cli/signals.h"

int main(int argc, char** argv) {
  tconv::reserve_standard_descriptors();
  tconv::tune_malloc_for_one_run();
  tconv::cli::install_signal_handlers();
  return argc > 0 ? tconv::cli::run(argv[0], {argv + 1, argv + argc}) : tconv::cli::kWrongUsage;
}
