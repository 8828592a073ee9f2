#pragma once

#include "module/code_names.h"

#include "process/image_table.h"

namespace tconv {

// Names every location of the profile, each once, binaries in parallel.
Column<Binary, DwarfFindings> symbolize(Profile& profile, const ImageTable& images,
                                        const NamingOptions& options, ThreadPool& pool);

}  // namespace tconv
