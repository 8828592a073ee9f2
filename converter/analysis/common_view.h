#pragma once

#include "analysis/common_detail.h"
#include "analysis/grouping.h"
#include "analysis/same_function.h"
#include "profile/call_tree.h"

namespace tconv {

// Names the frames, threads and binaries of two profiles so that what is the same in both gets the
// same name. Add the later profile to a tree first, so that whatever has moved is shown where it is
// now. The profiles must outlive this object, and it must outlive its views.
class CommonView {
 public:
  enum Side : uint8_t { before, after };

  CommonView(const NamedProfile& earlier, const NamedProfile& later, std::vector<Rename> renames,
             bool is_normalized = false);

  const Profile& profile(Side side) const { return sides_.at(side).named.profile; }
  const std::vector<Rename>& renames() const { return renames_; }

  // Adds a side to the tree whose items are the rows of a table. See CallTree::add().
  Column<SampleGroup, Id<CallTree::Node>> add_rows(CallTree& tree, Grouping grouping,
                                                   const std::string& label_key, Side side);
  // The view for a flame graph.
  CallTree::View for_picture(const WriteOptions& options, Side side);

  // One diagnostic for each binary that cannot be compared in full.
  Diagnostics diagnostics() const;

 private:
  struct Names {
    const NamedProfile& named;
    FunctionNames functions;
    FunctionNames files;  // Computed on first use.
    Column<Binary, std::string> binaries;
    std::map<std::string, std::string> threads;  // The later name of each renamed thread.
  };
  using Look = CallTree::Look;

  CallTree::View by(Grouping grouping, Side side);
  void match_programs();
  std::string thread_name(std::string_view name, Side side) const;
  Detail detail_of(BinaryId binary, Side side) const;
  std::string placeholder(BinaryId binary, Side side) const;
  // Returns whether the frame is named as a function, and not by a placeholder.
  bool name_frame(Look& look, const Location& place, const Frame* frame, Side side) const;
  const std::string& position_of(const Look& look, const Frame& frame, Side side);

  std::vector<Rename> renames_;
  bool is_normalized_;
  bool has_named_jit_ = false;
  std::array<Names, 2> sides_;
  std::map<std::string, LimitedBinary> limited_;
  // "file:line", by function name, qualifier and the line's offset from the function's start.
  boost::unordered_flat_map<std::tuple<std::string, std::string, int64_t>, std::string> positions_;
  boost::unordered_flat_map<std::string, CallTree::Kind, TextHash> kinds_;
};

}  // namespace tconv
