#include "pipeline/binary_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace tconv {
namespace {

using Status = BinaryReport::Status;

std::string_view options_for(const ImageKey& key) {
  switch (key.kind) {
    case BinaryKind::vdso: return "--vdso";
    case BinaryKind::kernel: return "--kallsyms or --vmlinux";
    case BinaryKind::kernel_module: return "--kallsyms or --sysroot";
    default: return key.is_given ? kElfOption : "--sysroot or --debug-dir";
  }
}

BinaryReport report_on_files(const Image& image) {
  const auto& [files, module] = image.located();
  BinaryReport report{.options = options_for(image.key())};
  report.attempts = files.attempts;
  report.warnings = files.warnings;
  if (files.binary) report.file = files.binary->path();
  if (files.debug && files.debug != files.binary) report.debug_file = files.debug->path();
  report.has_symbols = module.symbols().is_complete();
  report.has_dwarf = files.debug && files.debug->has_dwarf();
  report.has_unwind_data = image.has_user_file() && !module.unwind_tables().empty();

  const auto mismatch = std::ranges::find(files.attempts, SearchAttempt::Outcome::mismatched,
                                          &SearchAttempt::outcome);
  const bool is_kernel = image.key().kind == BinaryKind::kernel;
  if (is_kernel ? image.kernel_slide().has_value() : module.can_place_code()) {
    report.status = image.key().build_id.empty() && !is_kernel ? Status::unverified : Status::found;
    if (!files.binary && image.has_user_file()) report.status = Status::debug_file_only;
  } else if (mismatch != files.attempts.end()) {
    report.status = Status::mismatched;
    report.warnings.push_back(
        fmt::format("{}: {}, so it is not used; give the recorded build with {}", mismatch->path,
                    mismatch->reason, report.options));
  } else {
    report.status = Status::missing;
    if (files.debug) {
      report.warnings.push_back(
          fmt::format("{}: is not used, because it is not known where its code lay; give {}",
                      files.debug->path(), is_kernel ? "--kallsyms too" : "the binary too"));
    }
  }
  return report;
}

void add_kallsyms(const KernelSymbols& symbols, BinaryReport& report) {
  report.attempts.insert(report.attempts.end(), symbols.attempts.begin(), symbols.attempts.end());
  report.warnings.insert(report.warnings.end(), symbols.warnings.begin(), symbols.warnings.end());
  if (symbols.path.empty() || !report.is_lacking()) return;
  report.status = Status::found;
  report.file = symbols.path;
  report.has_symbols = true;
}

void add_findings(const std::string& file, const DwarfFindings& findings, BinaryReport& report) {
  if (findings.damaged) {
    report.warnings.push_back(
        file + ": some of its DWARF is damaged, so inline frames and lines may be missing");
  }
  if (!findings.missing_split_files.empty()) {
    report.warnings.push_back(
        fmt::format("{}: inline frames are missing for want of {}, such as {}; give those, or a "
                    ".dwp, with --debug-dir",
                    file, count_of(findings.missing_split_files.size(), "split DWARF file"),
                    *findings.missing_split_files.begin()));
  }
}

}  // namespace

BinaryReport report_on(const Image& image, const DwarfFindings& findings) {
  if (const auto& jit = image.key().jit)
    return {.status = Status::found, .file = jit->path(), .has_symbols = true};
  if (image.is_fileless())
    return {.has_symbols = image.key().is_named_by_input || image.key().recorded};
  if (image.is_superseded) {
    return {.status = Status::mismatched,
            .options = options_for(image.key()),
            .warnings = {image.key().path + ": was several files during the recording, and only "
                                            "one gets names; record with --buildid-mmap"}};
  }
  BinaryReport report = report_on_files(image);
  if (const ElfFilePtr& debug = image.located().files.debug)
    add_findings(debug->path(), findings, report);
  if (!image.has_user_file()) add_kallsyms(image.kernel_symbols(), report);
  if (image.key().recorded) {
    report.has_symbols = true;
    if (report.is_lacking()) report.status = Status::no_file;
  }
  return report;
}

}  // namespace tconv
