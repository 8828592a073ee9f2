#include "kernel/kernel_finder.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "base/text_file.h"

#include "locate/sysroot.h"
#include "locate/this_machine.h"

namespace tconv {
namespace {

using Outcome = SearchAttempt::Outcome;

constexpr std::string_view kRecordedList = "the capture's own kallsyms";

// What vouches for a list being the recorded kernel's.
enum class Evidence : uint8_t { build_id, users_word, machine_name };

void try_list(const std::string& path, Evidence evidence, const KernelQuery& query,
              KernelSymbols& result) {
  Kallsyms list(path == kRecordedList ? *query.machine.kallsyms : read_text_file(path));
  if (list.symbols().empty()) {
    throw Error(path, "holds no kernel symbols; it should be a copy of /proc/kallsyms");
  }
  if (list.addresses_hidden()) {
    result.attempts.push_back({path, Outcome::unusable, "shows every address as zero"});
    result.warnings.push_back(fmt::format(
        "{}: every address is zero, so kernel frames have no names; read it as root, or after "
        "`sysctl kernel.kptr_restrict=0`",
        path));
    return;
  }
  const std::optional<uint64_t> base = list.address_of(query.base_symbol);
  const uint64_t slide = base && query.base_address != 0 ? query.base_address - *base : 0;
  if (slide != 0 && evidence == Evidence::machine_name) {
    result.attempts.push_back({path, Outcome::unusable, "is from another boot"});
    return;
  }
  if (slide != 0 && evidence == Evidence::users_word) {
    const uint64_t end = query.base_address - slide + query.size;
    const bool same_size = list.address_of("_etext") == end || list.address_of("_edata") == end;
    result.warnings.push_back(
        fmt::format("{}: is from another boot ({} is at {:#x}, but was at {:#x}){}; copy it again "
                    "while recording",
                    path, query.base_symbol, query.base_address - slide, query.base_address,
                    same_size ? ", so modules have no names"
                              : " and perhaps another kernel, so it is not used"));
    if (!same_size) return;
  }
  if (list.bad_lines() > 0) {
    result.warnings.push_back(fmt::format("{}: skipped {} that did not read \"ADDRESS TYPE NAME\"",
                                          path, count_of(list.bad_lines(), "line")));
  }
  result.path = path;
  result.functions = KernelFunctions(result.kallsyms.emplace(std::move(list)), slide);
}

void try_found_list(const std::string& path, Evidence evidence, const KernelQuery& query,
                    KernelSymbols& result) {
  try {
    if (result.path.empty()) try_list(path, evidence, query, result);
  } catch (const Error& failure) {
    result.attempts.push_back({path, Outcome::unusable, failure.cause()});
  }
}

void try_running_kernel(const KernelQuery& query, KernelSymbols& result) {
  const std::string path(kKallsymsPath);
  const BuildId running = this_machine::kernel_build_id();
  const bool can_compare = !running.empty() && !query.build_id.empty();
  const bool same = can_compare ? running.matches(query.build_id)
                                : query.machine.kernel_release == this_machine::kernel_release() &&
                                      query.machine.hostname == this_machine::hostname();
  if (same) {
    try_found_list(path, can_compare ? Evidence::build_id : Evidence::machine_name, query, result);
  } else {
    result.attempts.push_back({path, Outcome::unusable, "is not the recorded kernel's"});
  }
}

}  // namespace

KernelSymbols find_kernel_symbols(const KernelQuery& query, const FileFinder& finder) {
  KernelSymbols result;
  if (!finder.options().kallsyms.empty()) {
    try_list(finder.options().kallsyms, Evidence::users_word, query, result);
    return result;
  }
  if (query.machine.kallsyms)
    try_found_list(std::string(kRecordedList), Evidence::build_id, query, result);
  std::error_code error;
  const auto try_saved = [&](const std::string& path, Evidence evidence) {
    // The size rules out the live file, which a sysroot of "/" would lead to.
    if (std::filesystem::is_regular_file(path, error) &&
        std::filesystem::file_size(path, error) > 0) {
      try_found_list(path, evidence, query, result);
    } else {
      result.attempts.push_back({path, Outcome::absent, ""});
    }
  };
  for (const std::string& root : finder.options().sysroots) {
    try_saved(resolve_in_root(root, kKallsymsPath), Evidence::users_word);
  }
  try_running_kernel(query, result);
  static constexpr std::array<std::string_view, 1> kEnding = {"/kallsyms"};
  for (const std::string& path : finder.store().paths(query.build_id, kEnding)) {
    try_saved(path, Evidence::build_id);
  }
  return result;
}

}  // namespace tconv
