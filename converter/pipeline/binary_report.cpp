#include "pipeline/binary_report.h"

#include <fmt/core.h>

#include <algorithm>

namespace tconv {
namespace {

using Status = BinaryReport::Status;

BinaryReport report_on_kernel(const Image& image) {
  const KernelSymbols& symbols = image.kernel_symbols();
  return {symbols.path.empty() ? Status::missing : Status::found, symbols.attempts,
          symbols.warnings};
}

BinaryReport report_on_file(const Image& image) {
  const FoundFiles& files = image.located().files;
  BinaryReport report{Status::missing, files.attempts, {}};
  const auto mismatch = std::ranges::find(files.attempts, SearchAttempt::Outcome::mismatched,
                                          &SearchAttempt::outcome);
  if (files.binary) {
    report.status = image.key().build_id.empty() ? Status::unverified : Status::found;
  } else if (mismatch != files.attempts.end()) {
    report.status = Status::mismatched;
    report.warnings.push_back(
        fmt::format("{}: {}, so it is not used; give the recorded build with {}", mismatch->path,
                    mismatch->reason,
                    image.key().kind == BinaryKind::vdso ? "--vdso" : "--sysroot or --debug-dir"));
  }
  return report;
}

}  // namespace

BinaryReport report_on(const Image& image) {
  if (image.key().kind == BinaryKind::anonymous) return {};
  return image.has_user_file() ? report_on_file(image) : report_on_kernel(image);
}

}  // namespace tconv
