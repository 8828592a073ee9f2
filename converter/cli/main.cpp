#include "cli/commands.h"
#include "cli/signals.h"

int main(int argc, char** argv) {
  tconv::cli::install_signal_handlers();
  return tconv::cli::run({argv + (argc > 0 ? 1 : 0), argv + argc});
}
