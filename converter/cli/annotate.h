#pragma once

#include "annotate/annotator.h"
#include "base/sink.h"
#include "cli/command_line.h"

namespace tconv::cli {

// Those that --function names, or else the hottest. Throws UsageError if a name is not there.
std::vector<Annotation> annotate_chosen(const LoadedProfile& loaded, const CommandLine& line,
                                        ThreadPool& pool);

void write_annotations_json(std::span<const Annotation> annotations, const Profile& profile,
                            Sink& sink);
void write_annotations_text(std::span<const Annotation> annotations, const Profile& profile,
                            const CommandLine& line, Sink& sink);

}  // namespace tconv::cli
