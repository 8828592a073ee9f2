#pragma once

#include "import/named_code.h"
#include "pprof/pprof_reader.h"
#include "process/mapping_tracker.h"

namespace tconv {

// Adds a pprof file's mappings, locations and stacks to the profile, as samples ask for them.
class PprofStacks {
 public:
  PprofStacks(const pprof::Reader& reader, const ImportContext& context);

  StackId stack_of(std::span<const uint64_t> leaf_first);

 private:
  const Mapping& mapping_of(const pprof::Reader::Range& range);
  Mapping foreign_mapping(const pprof::Reader::Range& range);
  Frame frame_of(const pprof::Reader::Call& call);
  LocationId pseudo_frame_of(const pprof::Reader::Pseudo& stored, const pprof::Reader::Call& call);
  LocationId add_location(const pprof::Reader::Place& place);

  const pprof::Reader& reader_;
  const ImportContext& context_;
  NamedCode code_;
  MappingTracker mappings_;
  std::map<const pprof::Reader::Range*, Mapping> mapped_;
  boost::unordered_flat_map<uint64_t, LocationId> locations_;
};

}  // namespace tconv
