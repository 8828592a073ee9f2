#include "cli/signals.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <exception>
#include <string_view>

#include "base/temporary_file.h"

namespace tconv::cli {
namespace {

std::atomic<bool> spares_next_interrupt;
std::terminate_handler usual_terminate;

void say(std::string_view text) {
  [[maybe_unused]] const ssize_t ignored = ::write(STDERR_FILENO, text.data(), text.size());
}

// Libraries abort when malloc fails, LLVM among them, and so does the runtime where it cannot
// throw.
void exit_if_out_of_memory() {
  if (errno != ENOMEM) return;
  remove_temporary_files();
  say("tconv: error: there is not enough memory\n");
  ::_exit(1);
}

void on_terminate() {
  exit_if_out_of_memory();
  usual_terminate();
}

void on_signal(int number) {
  if (number == SIGABRT) exit_if_out_of_memory();
  if (number == SIGINT && spares_next_interrupt.exchange(false)) {
    say("tconv: waiting for the input to end; press Ctrl-C again to give up\n");
    return;
  }
  remove_temporary_files();
  if (number == SIGBUS) {
    say("tconv: error: a capture or binary shrank or became unreadable while it was being read\n");
    ::_exit(1);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void install_signal_handlers() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGBUS, SIGABRT, SIGXCPU,
                           SIGALRM, SIGUSR1, SIGUSR2}) {
    // What the parent ignores stays ignored, as under nohup.
    if (std::signal(number, on_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails, with a message.
  usual_terminate = std::set_terminate(on_terminate);
}

RecorderInterrupt::RecorderInterrupt() { spares_next_interrupt = true; }

RecorderInterrupt::~RecorderInterrupt() { spares_next_interrupt = false; }

}  // namespace tconv::cli
