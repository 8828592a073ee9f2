// A client as it was written for release 1.0. It stays as it is: it must always build and run.
// Usage: released_client CAPTURE SYSROOT OUTPUT
#include <tconv/tconv.h>

#include <iostream>

using namespace tconv;

// Later releases must not take these names from it.
struct Profile {
  std::uint64_t samples = 0;
  std::uint64_t in_main = 0;
};
struct Diagnostic {};

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const Options options{{argv[2]}, {}, "", "", {}, {}, {"cpu-clock"}, true, false, 2};
  const ProfileView view({argv[1]}, options);
  Profile profile;
  for (std::size_t index = 0; index < view.size(); ++index) {
    const auto [frames, event, process, thread, pid, tid, count, period] = view.at(index);
    profile.samples += count;
    for (const auto& [function, file, line, binary, is_inlined, in_kernel] : frames) {
      if (function == "main" && line != 0 && !is_inlined) profile.in_main += count;
    }
  }
  std::cout << profile.samples << ' ' << profile.in_main << ' ' << view.warnings().size() << '\n';
  std::cout << convert({argv[1], "absent"}, {argv[3]}, options).at(0) << '\n';
  try {
    convert({"absent"}, {argv[3]});
  } catch (const Failure& failure) {
    std::cout << failure.what() << '\n';
  }
  return version().substr(0, 2) == "1." ? 0 : 1;
}
