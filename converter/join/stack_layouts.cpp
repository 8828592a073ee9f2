#include "join/stack_layouts.h"

namespace tconv {

StackLayout StackLayouts::intern(std::span<const FramePosition> positions) {
  if (positions.empty()) return {};
  const uint64_t base = positions.back().stack_pointer();
  const auto relative = [&](size_t depth) {
    return positions[positions.size() - 1 - depth].moved_by(-base);
  };
  size_t depth = 0;
  while (depth < std::min(recent_.size(), positions.size()) &&
         frames_[recent_[depth]].position == relative(depth))
    ++depth;
  for (recent_.resize(depth); depth < positions.size(); ++depth)
    recent_.push_back(
        frames_.intern({depth > 0 ? recent_.back() : Id<RelativeFrame>{}, relative(depth)}));
  return {recent_.back(), static_cast<uint32_t>(depth), positions.back()};
}

}  // namespace tconv
