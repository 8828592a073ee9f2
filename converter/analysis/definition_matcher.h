#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "profile/table.h"

namespace tconv {

// A function or a file, as one run names it.
struct Definition {
  std::string stem;  // What stays the same from build to build.
  // This and `position` may change. With neither, the definition matches any candidate of its stem.
  std::string path;
  std::string position;  // A line or an ordinal.
  std::string shown;
  uint8_t side = 0;  // Positions are comparable only within a side.
  // The compiler chose the position, so all runs of a side agree on it.
  bool is_fixed_by_build = false;

  auto operator<=>(const Definition&) const = default;
  uint64_t hash() const {
    return hash_of(hash_of_text(shown), hash_of_text(path), hash_of_text(position), side);
  }
};

// Decides which definitions with the same stem are one function or file across runs and builds.
//
// Runs are added in turn, and each definition is assigned to a Candidate, its identity over all
// runs. Two definitions in one run are never the same. A new definition is matched with a candidate
// that its run lacks, and that has presumably moved: files by the most similar path, and then a
// file's definitions in order, by position, cost and code size.
class DefinitionMatcher {
 public:
  struct Candidate {
    Id<Definition> latest;
    double cost = 0;
  };

  Id<Definition> intern(const Definition& definition);
  const Definition& operator[](Id<Definition> id) const { return *rows_[id]; }
  // Records a function's code size, which stays the same when only its ordinal changes.
  void note_size(Id<Definition> id, uint32_t size) { sizes_[id] = std::max(sizes_[id], size); }
  // Whether there is a choice to make among the definitions of its stem. Runs need to list only
  // such definitions.
  bool is_contested(Id<Definition> id) const { return is_contested_[id] != 0; }
  bool has_any_contested() const { return std::ranges::count(is_contested_, 1) > 0; }

  // Call for each run in turn, after all definitions have been interned.
  void add_run(const std::map<Id<Definition>, double>& costs);

  struct Name {
    std::string text;
    std::string qualifier;  // Set only to tell apart candidates with the same text.
  };
  // The name of each interned definition.
  Column<Definition, Name> names();

 private:
  struct Stem {
    std::vector<Id<Definition>> members;
    std::vector<Id<Candidate>> candidates;
  };

  using Newcomers = std::vector<Candidate>;  // Of one stem and path.

  std::vector<Id<Candidate>> free_candidates(const Stem& stem) const;
  const Definition& place_of(const Candidate& candidate) const { return *rows_[candidate.latest]; }
  bool has_shifted(const Newcomers& newcomers, std::span<const Id<Candidate>> known) const;
  void match_by_position(const Newcomers& newcomers);
  void match_by_size(Newcomers& newcomers, std::vector<Id<Candidate>>& known);
  void match_in_order(Newcomers newcomers);
  void take(const Candidate& newcomer, Id<Candidate> candidate);
  Id<Candidate> likeliest(Id<Definition> id, double cost) const;
  void assign(Id<Definition> id, Id<Candidate> candidate);
  void name_alike(std::span<const Id<Candidate>> alike, Column<Candidate, Name>& names) const;

  std::unordered_map<Definition, Id<Definition>, MemberHash> ids_;
  std::unordered_map<std::string_view, Stem, TextHash> by_stem_;
  Column<Definition, uint8_t> is_contested_;
  Column<Definition, const Definition*> rows_;
  Column<Definition, Stem*> stems_;
  Column<Definition, uint32_t> sizes_;  // Zero if unknown.
  Column<Definition, Id<Candidate>> candidate_of_;
  Table<Candidate> candidates_;
  Column<Candidate, uint32_t> last_runs_;
  uint32_t run_ = 0;
};

}  // namespace tconv
