// tconv as a library: convert captures, or load them and walk their stacks. It needs C++17.
//
//   tconv::Options options;
//   options.sysroots = {"rootfs"};
//   tconv::convert({"board.data"}, {"profile.pb.gz"}, options);
//
//   const tconv::ProfileView profile({"board.data"}, options);
//   for (std::size_t index = 0; index < profile.size(); ++index) use(profile.at(index));
//
// Nothing is printed, no signal handler is set, and the network is not used. Inputs and binaries
// are mapped into memory, so one that shrinks during a call raises SIGBUS. An output that is a
// closed pipe raises SIGPIPE.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace tconv {
inline namespace v1 {

// An input, an output or a file named by an option is unusable, or open files or disk have run out.
// what() names the file and the cause.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Each field does what the program's option of that name does. Later releases add fields at the
// end.
struct Options {
  std::vector<std::string> sysroots;
  std::vector<std::string> debug_dirs;
  std::string kallsyms;
  std::string vmlinux;
  std::vector<std::string> vdsos;
  std::vector<std::string> elfs;    // Programs of a raw dump, running as linked: no @ADDRESS.
  std::vector<std::string> events;  // Keep only these, one name each. Empty keeps all.
  bool inline_frames = true;        // False is --no-inline.
  bool off_cpu = false;
  unsigned jobs = 0;  // Threads to use. Zero is one for each processor.
};

// Merges the inputs, and writes each output in the format that its name tells. Returns the
// warnings: what was lost, damaged, skipped or missing. Throws Failure, and then leaves older
// outputs whole.
std::vector<std::string> convert(const std::vector<std::string>& inputs,
                                 const std::vector<std::string>& outputs,
                                 const Options& options = {});

// Texts are views into the profile, and last as long as it or a copy of it.
struct StackFrame {
  std::string_view function;  // Empty if the address has no name.
  std::string_view file;      // Empty if unknown.
  std::uint32_t line = 0;     // Zero if unknown.
  std::string_view binary;    // Its path on the target. Empty if there is none.
  bool is_inlined = false;    // Into the next frame.
  bool in_kernel = false;
};

// Samples of one event that caught one thread with one stack.
struct StackSamples {
  std::vector<StackFrame> frames;  // The leaf comes first.
  std::string_view event;
  std::string_view process_name;
  std::string_view thread_name;
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  std::uint64_t count = 0;
  std::uint64_t period_sum = 0;  // Nanoseconds for a clock, and otherwise what the event counts.
};

// Captures, unwound and named. It never changes, so copies are cheap and threads may share it.
class ProfileView {
 public:
  // Merges the inputs. An unusable one is skipped with a warning. Throws Failure if none is left.
  explicit ProfileView(const std::vector<std::string>& inputs, const Options& options = {});

  // There is no move, so that no view is ever left empty.
  ProfileView(const ProfileView&) = default;
  ProfileView& operator=(const ProfileView&) = default;

  // Every sample is in exactly one entry. Entries can read alike, as when their addresses differ.
  std::size_t size() const;
  // Throws std::out_of_range.
  StackSamples at(std::size_t index) const;

  const std::vector<std::string>& warnings() const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

// Such as "1.0.0".
std::string_view version();

}  // namespace v1
}  // namespace tconv
#pragma GCC visibility pop
