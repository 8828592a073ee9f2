#include <sys/resource.h>

#include "cli/commands.h"
#include "cli/signals.h"

int main(int argc, char** argv) {
  // Every input stays open, and there can be thousands.
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
  tconv::cli::install_signal_handlers();
  return argc > 0 ? tconv::cli::run(argv[0], {argv + 1, argv + argc}) : tconv::cli::kWrongUsage;
}
