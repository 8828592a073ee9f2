#pragma once

#include "annotate/annotation.h"
#include "binary/placement.h"
#include "jit/jit_code.h"
#include "pipeline/load.h"
#include "sources/name_source.h"

namespace tconv {

// Disassembles the functions of one of a profile's binaries, and names their instructions.
class BinaryListing {
 public:
  // `store` must be the one that the profile was loaded with.
  BinaryListing(const Profile& profile, const BinaryStore& store, BinaryId binary,
                const NamingOptions& naming, ThreadPool& pool);

  // Empty if there is code to show.
  const std::string& why_no_code() const { return why_no_code_; }

  // Disassembles the functions that contain the locations, and their ".cold" parts. The names last
  // until the next call.
  LargeVector<AnnotatedInstruction> list(const LocationCosts& costs);

 private:
  // A contiguous range of a function's code. The map that holds it is keyed by its link address.
  struct Piece {
    uint64_t end = 0;
    uint64_t offset = 0;  // The file offset of its start, as in a Location.
  };

  void open_file(const Placement& placement, const Binary& binary);
  void open_jit_file();
  std::optional<uint64_t> address_of(uint64_t offset) const;
  void add_piece(uint64_t address, uint64_t offset, std::map<uint64_t, Piece>& pieces) const;
  void decode(uint64_t start, const Piece& piece, LargeVector<AnnotatedInstruction>& listing);
  std::string name_of(uint64_t address) const;
  bool is_cold_part(uint64_t address, uint64_t of_function) const;
  void add_chains(std::span<AnnotatedInstruction> instructions,
                  std::span<const FileOffset> offsets);

  const Profile& profile_;
  const NamingOptions& naming_;
  ThreadPool& pool_;
  std::optional<Placement> placement_;
  std::shared_ptr<const JitCode> jit_;
  const Code* code_ = nullptr;
  NameSources sources_;
  std::unique_ptr<Disassembler> disassembler_;
  std::string why_no_code_;
  std::deque<std::string> symbols_;
  std::vector<FoundNames> names_;
};

}  // namespace tconv
