#pragma once

#include "binary/binary_report.h"
#include "binary/bundle.h"
#include "names/code_names.h"
#include "profile/profile.h"

namespace tconv {

struct NamedProfile {
  Profile profile;
  Column<Binary, BinaryReport> binaries;
  uint64_t with_restored_caller = 0;  // Samples whose recorded chain had skipped one.
};

// The third stage: gives a raw profile's locations their functions, lines and inline chains. With a
// bundle, it adds the files that it took to that.
NamedProfile name_profile(Profile raw, BinaryStore& store, const NamingOptions& options,
                          ThreadPool& pool, Bundle* bundle = nullptr);

// In place of that. It opens no file, and reports only what unwinding lacked.
NamedProfile leave_unnamed(Profile raw);

}  // namespace tconv
