#include "import/perf/skid.h"

#include <algorithm>

#include "process/image.h"

namespace tconv {
namespace {

std::optional<LinkAddress> link_address_of(const MappedFrame& frame) {
  const Code* code = frame.image()->code();
  return code != nullptr ? code->address_of({frame.offset()}) : std::nullopt;
}

std::optional<uint64_t> find_function(const MappedFrame& frame) {
  const Image& image = *frame.image();
  if (image.kind() == BinaryKind::kernel_generated) return 0;  // Each is one function.
  if (image.identity().in_kernel()) return image.kernel_functions().start_of(frame.address.value);
  const std::optional<LinkAddress> address = link_address_of(frame);
  const auto bounds = address ? image.code()->function_bounds(*address) : std::nullopt;
  return bounds ? std::optional(bounds->first) : std::nullopt;
}

void insert_caller(FrameList& list, size_t leaf, const MappedFrame& caller) {
  list.end_at(list.room_for(1) + 1);
  const std::span<MappedFrame> callers = list.from(leaf + 1);
  std::shift_right(callers.begin(), callers.end(), 1);
  callers.front() = caller;
}

void drop_callers(FrameList& list, size_t leaf, size_t count) {
  const std::span<MappedFrame> callers = list.from(leaf + 1);
  list.end_at(std::ranges::copy(callers.subspan(count), callers.data()).out);
}

}  // namespace

SkidMender::Calls SkidMender::find_calls(const Code& code, uint64_t function) {
  constexpr uint64_t kLargestScanned = 1 << 18;
  const Architecture* architecture = code.architecture();
  const auto bounds = code.function_bounds({function});
  Calls calls;
  if (!bounds || architecture == nullptr || architecture->call_target == nullptr) return calls;
  const CodeView view = code.code_around({function});
  const uint64_t size =
      std::min<uint64_t>({bounds->second - function, view.bytes.size(), kLargestScanned});
  for (uint64_t at = 0; at < size; ++at) {
    if (const auto target = architecture->call_target(view, function + at + 1))
      calls.emplace_back(*target, function + at);
  }
  std::ranges::sort(calls);
  return calls;
}

uint64_t SkidMender::function_of(const MappedFrame& frame) {
  if (frame.image() == nullptr) return kNoFunction;
  const auto [entry, is_new] = functions_.try_emplace({frame.image(), frame.offset()});
  if (is_new) entry->second = find_function(frame).value_or(kNoFunction);
  return entry->second;
}

bool SkidMender::share_function(const MappedFrame& one, const MappedFrame& other) {
  if (one.image() != other.image()) return false;
  const uint64_t function = function_of(one);
  return function != kNoFunction && function == function_of(other);
}

std::optional<MappedFrame> SkidMender::call_between(const MappedFrame& caller,
                                                    const MappedFrame& callee) {
  const Image* image = caller.image();
  if (image == nullptr || image != callee.image()) return std::nullopt;
  const std::optional<LinkAddress> address = link_address_of(caller);
  const uint64_t from = function_of(caller);
  const uint64_t to = function_of(callee);
  if (!address || from == kNoFunction || to == kNoFunction) return std::nullopt;
  const auto [entry, is_new] = calls_.try_emplace({image, from});
  if (is_new) entry->second = find_calls(*image->code(), from);
  const auto calls = std::ranges::equal_range(entry->second, to, {}, &Calls::value_type::first);
  if (calls.empty()) return std::nullopt;
  const auto after = std::ranges::upper_bound(calls, std::pair(to, address->value));
  const uint64_t call = (after != calls.begin() ? after[-1] : calls.back()).second;
  const RuntimeAddress site = caller.address + (call - address->value);
  return caller.mapping->contains(site) ? std::optional(MappedFrame{site, caller.mapping})
                                        : std::nullopt;
}

bool SkidMender::join(FrameList& list, size_t leaf, const MappedFrame& later) {
  constexpr size_t kMostCallsInSkid = 8;
  const std::span<const MappedFrame> frames = list.from(leaf);
  if (share_function(frames[0], later)) return true;
  // It has made calls since.
  for (size_t depth = 1; depth < std::min(frames.size(), kMostCallsInSkid + 1); ++depth) {
    if (!share_function(frames[0], frames[depth])) continue;
    drop_callers(list, leaf, depth);
    return true;
  }
  // It has returned.
  const std::optional<MappedFrame> call = call_between(later, frames[0]);
  if (call) insert_caller(list, leaf, *call);
  return call.has_value();
}

void SkidMender::join_chain(FrameList& list, size_t leaf, const MappedFrame& interrupted) {
  if (join(list, leaf, interrupted)) return;
  const std::span<MappedFrame> frames = list.from(leaf);
  // Its caller has gone on to another call, or what it called has no frame record yet.
  const bool fits = frames.size() == 1 || call_between(frames[1], frames[0]) ||
                    call_between(frames[0], interrupted);
  if (!fits) frames[0] = interrupted;
}

// A target that leads nowhere is a stub or a tail call, so the stack is right as it is.
void SkidMender::join_branches(FrameList& list, size_t leaf, const MappedFrame& target) {
  join(list, leaf, target);
}

}  // namespace tconv
