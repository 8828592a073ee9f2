#pragma once

#include "process/binary_placer.h"
#include "process/image_table.h"
#include "profile/profile.h"

namespace tconv {

// Ends an import. It puts into the profile all that only the capture or this machine knows of its
// binaries, so that naming needs neither.
void finish_binaries(Profile& profile, const ImageTable& images, const BinaryPlacer& placer,
                     ThreadPool& pool);

// They must all be of one capture.
void mark_twins(Table<Binary>& binaries);

}  // namespace tconv
