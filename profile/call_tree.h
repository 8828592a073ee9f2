#pragma once

#include <functional>

#include "profile/profile.h"
#include "profile/tree_walk.h"

namespace tconv {

// A profile's stacks with inline chains expanded, merged wherever their frames are shown the same.
// The caller's View decides what is shown: functions, lines, files or binaries. Several profiles
// can be added to one tree.
class CallTree {
 public:
  enum class Kind : uint8_t { user, kernel, jit, thread };

  // How a frame is shown. Frames that look the same are interned as one Item.
  struct Look {
    std::string name;
    std::string_view binary;
    Kind kind = Kind::user;
    bool is_inlined = false;
    // `file` and `line` do not tell frames apart: an item keeps the first that it is given.
    std::string_view file;
    uint32_t line = 0;

    std::string_view qualifier;  // Tells apart functions of the same name.
    bool is_left_out = false;
  };
  struct Item {
    StringId name;
    StringId binary;
    Kind kind = Kind::user;
    bool is_inlined = false;
    StringId qualifier = StringTable::kEmpty;

    bool operator==(const Item&) const = default;
    uint64_t hash() const { return hash_of(name.index, binary.index, qualifier.index); }
  };
  struct Source {
    StringId file;
    uint32_t line = 0;
    bool has_own_code = false;  // False if the function only appears inlined.
    bool has_inlined_code = false;
  };
  // A parent has a lower id than its children.
  struct Node {
    Id<Node> parent;
    Id<Item> item;

    bool operator==(const Node&) const = default;
    uint64_t hash() const { return hash_of(parent.index, item.index); }
  };
  struct Cost {
    SampleTotals self;
    SampleTotals total;  // Recursion counts once.
  };
  using Weights = Column<Node, SampleTotals>;

  // What a named frame's look may depend on, besides its binary and whether it is inlined.
  enum class Grain : uint8_t { address, line, function };

  struct View {
    // Adjusts a frame's default look, which is its function's. `frame` is null for an unsymbolized
    // location. If this is unset, the tree has no frames.
    std::function<void(Look&, const Location&, const Frame* frame)> frame;
    // Names a thread's root node. If this is unset, stacks have no thread root.
    std::function<std::string(const Task&)> thread;
    // Whether unsymbolized functions are named by their start offset instead of by their binary.
    bool tells_unnamed_apart = false;
    Grain grain = Grain::address;  // The coarser, the less often `frame` is called.
  };

  Id<Item> intern(const Look& look, bool is_own_code);
  // Of one of a location's frames, or with null of a location without any. `binary` is the name of
  // its binary, to which the look refers.
  static Look look_of(const Profile& profile, LocationId location, const Frame* frame,
                      const View& view, std::string_view binary);
  // The item of that look. None if the view leaves it out.
  Id<Item> add_item(const Profile& profile, LocationId location, const Frame* frame,
                    const View& view);
  // Adds a profile's stacks. Returns the node of each sample group.
  Column<SampleGroup, Id<Node>> add(const Profile& profile, const View& view);
  // The self weight of each node for one event.
  Weights weights_of(const Profile& profile, const Column<SampleGroup, Id<Node>>& node_of,
                     EventId event) const;

  // The subtree of the paths to the given nodes. `self` gets the self weights of its nodes.
  CallTree part(std::span<const std::pair<Id<Node>, SampleTotals>> samples, Weights& self) const;

  // Turns self weights into inclusive weights.
  Weights with_callees(Weights self) const { return with_descendants(nodes, std::move(self)); }
  Column<Item, Cost> costs(const Weights& self) const;
  // Walks the tree depth first, with siblings in order of name.
  template <class Enter, class Leave>
  void walk(const Enter& enter, const Leave& leave) const {
    walk_tree(nodes, last_name_first(), enter, leave);
  }

  std::string_view name_of(Id<Node> node) const { return strings[items[nodes[node].item].name]; }

  StringTable strings;
  InternTable<Item> items;
  Column<Item, Source> sources;
  InternTable<Node> nodes;

 private:
  LargeVector<uint32_t> last_name_first() const;
};

// Something for each frame of each location, outermost first. A location without frames has one.
template <class Value>
class LocationChains {
 public:
  // make(location, frame) is asked once for all frames that `grain` cannot tell apart. A value that
  // is false is left out.
  template <class Make>
  LocationChains(const Profile& profile, CallTree::Grain grain, const Make& make) {
    boost::unordered_flat_map<FrameKey, Value, MemberHash> known;
    const auto add = [this](Value value) {
      if (value) values_.push_back(value);
    };
    starts_.reserve(profile.locations.size() + 1);
    for (LocationId id{0}; id.index < profile.locations.size(); ++id.index) {
      check_cancelled();
      profile.locations.prefetch_frames_after(id);
      const Location& place = profile.locations[id];
      const std::span<const Frame> frames = profile.frames_of(id);
      if (frames.empty()) add(make(id, nullptr));
      for (const Frame& frame : frames) {
        if (grain == CallTree::Grain::address || place.pseudo) {
          add(make(id, &frame));
          continue;
        }
        const auto [entry, is_new] = known.try_emplace(
            {frame.function, place.binary, grain == CallTree::Grain::line ? frame.line : 0,
             &frame != frames.data()});
        if (is_new) entry->second = make(id, &frame);
        add(entry->second);
      }
      starts_.push_back(static_cast<uint32_t>(values_.size()));
    }
  }

  std::span<const Value> operator[](LocationId id) const {
    return {values_.data() + starts_[id.index], values_.data() + starts_[id.index + 1]};
  }
  // For a pass that takes the stacks more or less in order.
  void prefetch_after(StackId id, const InternTable<Stack>& stacks) const {
    constexpr uint32_t kAhead = 8;
    if (id.index + 2 * kAhead >= stacks.size()) return;
    prefetch_memory(&starts_[stacks[{id.index + 2 * kAhead}].location.index]);
    prefetch_memory(values_.data() + starts_[stacks[{id.index + kAhead}].location.index]);
  }

 private:
  struct FrameKey {
    FunctionId function;
    BinaryId binary;
    uint32_t line = 0;
    bool is_inlined = false;

    bool operator==(const FrameKey&) const = default;
    uint64_t hash() const { return hash_of(uint64_t{function.index} << 32 | line, binary.index); }
  };

  std::vector<Value> values_;
  std::vector<uint32_t> starts_ = {0};
};

}  // namespace tconv
