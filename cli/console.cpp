#include "cli/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <system_error>
#include <utility>

#include "base/text.h"

namespace tconv::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kClearLine = "\r\x1b[K";

void put(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

void Console::say(std::string_view prefix, std::string_view text) {
  const std::scoped_lock lock(mutex_);
  erase();
  put(fmt::format("{}{}\n", prefix, printable(text)));
}

void Console::start_progress() {
  if (::isatty(STDERR_FILENO) == 0 || painter_.joinable()) return;
  const auto paint = [this, start = std::chrono::steady_clock::now()] {
    std::unique_lock lock(mutex_);
    while (!stop_asked_.wait_for(lock, drawn_ ? 100ms : 1000ms, [this] { return stopping_; })) {
      draw(std::chrono::steady_clock::now() - start);
    }
    erase();
  };
  try {
    painter_ = std::thread(paint);
  } catch (const std::system_error&) {
    return;  // Out of threads: the work goes on without a bar.
  }
}

void Console::set_progress(const char* stage, std::optional<double> share) {
  const std::scoped_lock lock(mutex_);
  stage_ = stage;
  share_ = share;
}

void Console::stop_progress() {
  if (!painter_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  stop_asked_.notify_all();
  painter_.join();
}

void Console::draw(std::chrono::steady_clock::duration elapsed) {
  constexpr size_t kWidth = 30;
  std::string bar(kWidth, ' ');
  std::string figure;
  if (share_) {
    const double share = std::clamp(*share_, 0.0, 1.0);
    std::fill_n(bar.begin(), static_cast<size_t>(share * kWidth), '=');
    figure = fmt::format(" {:.0f}%", 100 * share);
  } else {
    bar.replace(static_cast<size_t>(elapsed / 100ms) % (kWidth - 2), 3, "<=>");
  }
  put(fmt::format("{}tconv: {:<7} [{}]{}", kClearLine, stage_, bar, figure));
  drawn_ = true;
}

void Console::erase() {
  if (std::exchange(drawn_, false)) put(kClearLine);
}

}  // namespace tconv::cli
