// Prints a capture's stacks with their samples, the most frequent first.
// Usage: hottest_stacks CAPTURE [SYSROOT]...
#include <tconv/tconv.h>

#include <functional>
#include <iostream>
#include <map>

namespace {

std::map<std::string, std::uint64_t> count_stacks(const tconv::ProfileView& profile) {
  std::map<std::string, std::uint64_t> counts;
  for (std::size_t index = 0; index < profile.size(); ++index) {
    const tconv::StackSamples samples = profile.at(index);
    std::string stack;
    for (const tconv::StackFrame& frame : samples.frames) {
      if (!stack.empty()) stack += " < ";
      stack += frame.function.empty() ? "?" : frame.function;
    }
    counts[stack] += samples.count;
  }
  return counts;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) {
    std::cerr << "usage: hottest_stacks CAPTURE [SYSROOT]...\n";
    return 2;
  }
  tconv::Options options;
  options.sysroots.assign(argv + 2, argv + argc);
  const tconv::ProfileView profile({argv[1]}, options);
  for (const std::string& warning : profile.warnings()) std::cerr << "warning: " << warning << '\n';

  std::multimap<std::uint64_t, std::string, std::greater<>> ranked;
  for (const auto& [stack, count] : count_stacks(profile)) ranked.emplace(count, stack);
  for (const auto& [count, stack] : ranked) std::cout << count << '\t' << stack << '\n';
  return 0;
} catch (const std::exception& failure) {
  std::cerr << "error: " << failure.what() << '\n';
  return 1;
}
