#pragma once

#include "annotate/binary_listing.h"
#include "annotate/sampled_functions.h"
#include "annotate/source_files.h"

namespace tconv {

// Puts a function's costs beside its source and its instructions.
class Annotator {
 public:
  // `store` must find the files that symbolized the profile. Throws Error if a source folder does
  // not exist.
  Annotator(const LoadedProfile& loaded, const BinaryStore& store,
            std::vector<std::string> source_folders, const NamingOptions& naming, Weight weight,
            ThreadPool& pool);

  const std::vector<SampledFunctions::Entry>& functions() const {
    return functions_.hottest_first();
  }
  // The names of its instructions last until the next call.
  Annotation annotate(const SampledFunctions::Entry& function);

 private:
  // The source files that a binary's own debug information has been seen to name.
  struct CompiledFiles {
    void add(std::string_view path) {
      if (!paths.contains(path)) paths.emplace(path);
    }

    std::set<std::string, std::less<>> paths;
    bool has_all_sampled = false;
  };

  bool is_compiled_from(BinaryId binary, std::string_view path);
  void add_instructions(const SampledFunctions::Entry& function,
                        const SampledFunctions::Costs& costs, Annotation& annotation);
  void add_lines(const SampledFunctions::Entry& function, const SampledFunctions::Costs& costs,
                 Annotation& annotation);

  const LoadedProfile& loaded_;
  const BinaryStore& store_;
  NamingOptions naming_;
  ThreadPool& pool_;
  SampledFunctions functions_;
  SourceFiles sources_;
  std::map<BinaryId, BinaryListing> listings_;
  std::map<BinaryId, CompiledFiles> compiled_files_;
  std::map<std::string, size_t> namesakes_;  // How many binaries have each name.
};

}  // namespace tconv
