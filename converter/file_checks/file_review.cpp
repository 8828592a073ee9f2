#include "file_checks/file_review.h"

#include <algorithm>

#include "file_checks/call_sites.h"
#include "file_checks/finish_binaries.h"
#include "file_checks/jit_ownership.h"
#include "file_checks/replaced_files.h"

namespace tconv {
namespace {

// Whether unwinding used another file than the one that `reviewed` finds, and that could matter.
bool was_unwound_wrongly(const Image& image, const BinaryIdentity& reviewed,
                         const BinaryStore& store) {
  const Module* used = image.unwound_module();
  if (used == nullptr) return false;
  const Module& right = store.module_of(reviewed).module();
  return used != &right && (used->can_place_code() || !right.lacks_file());
}

// Extends `verdict`, and returns whether the profile agrees with it.
bool judge_files(const Input& capture, const ImageTable& images, const BinaryPlacer& placer,
                 ThreadPool& pool, FileVerdict& verdict, Profile& profile) {
  // A rewrite or a refusal changes which image a sample belongs to.
  const auto remappings = [&] {
    return verdict.rewrites.size() + verdict.refused_jit_files.size();
  };
  const size_t known = remappings();
  check_replaced_files(capture, images, placer, profile.binaries, verdict.rewrites);
  check_jit_ownership(capture, images, verdict.refused_jit_files);
  if (remappings() > known) return false;

  rule_out_by_calls(profile, images.store(), pool);
  bool agrees = true;
  for (const BinaryId id : profile.binaries.ids()) {
    const Image& image = placer.image_of(id);
    const BinaryIdentity& reviewed = profile.binaries[id];
    if (reviewed.as<origin::File>() == nullptr || reviewed == image.identity()) continue;
    verdict.corrected.emplace(image.identity(), reviewed);
    if (was_unwound_wrongly(image, reviewed, images.store())) agrees = false;
  }
  return agrees;
}

}  // namespace

bool settle_files(std::span<const Input> capture, const ImageTable& images,
                  const BinaryPlacer& placer, const FileReviewOptions& options, ThreadPool& pool,
                  FileVerdict& verdict, Profile& profile) {
  const Input& last_written = *std::ranges::max_element(
      capture, {}, [](const Input& each) { return each.times ? each.times->modified : 0; });
  if (!judge_files(last_written, images, placer, pool, verdict, profile)) return false;
  finish_binaries(profile, images, placer, options.keeps_evidence, pool);
  if (options.stays_raw) note_unwinding_files(profile, placer, images.store());
  return true;
}

}  // namespace tconv
