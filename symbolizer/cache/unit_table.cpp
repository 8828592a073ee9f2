#include "cache/unit_table.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstring>

#include "base/hash.h"
#include "cache/plain_arrays.h"

namespace tconv {

uint64_t UnitTable::Node::hash() const {
  return hash_of(uint64_t{caller} << 32 | function, uint64_t{file} << 32 | line, discriminator);
}

class UnitTable::Encoder {
 public:
  void add(uint64_t start, std::span<const SourceFrame> chain) {
    uint32_t node = kNone;
    for (const SourceFrame& frame : chain) {
      const Node row{node, number_of(frame.function), offset_of_file(frame.file), frame.line,
                     frame.discriminator};
      node = node_numbers_.try_emplace(row, nodes_.size()).first->second;
      if (node == nodes_.size()) nodes_.push_back(row);
    }
    if (!innermost_.empty() && innermost_.back() == node) return;
    starts_.push_back(start);
    innermost_.push_back(node);
  }

  std::string finish() const {
    std::string bytes;
    append_array<uint64_t>(starts_, bytes);
    append_array<uint32_t>(innermost_, bytes);
    append_array<Node>(nodes_, bytes);
    append_array<Function>(functions_, bytes);
    append_array<char>(strings_, bytes);
    return bytes;
  }

 private:
  // A string is stored after its size, so that even an empty one has an offset of its own.
  uint32_t offset_of(std::string_view text) {
    const auto [entry, is_new] = offsets_.try_emplace(text, strings_.size());
    const auto size = static_cast<uint32_t>(text.size());
    if (is_new) strings_.append(reinterpret_cast<const char*>(&size), sizeof size).append(text);
    return entry->second;
  }

  uint32_t offset_of_file(std::string_view file) {
    const auto [entry, is_new] = files_.try_emplace({file.data(), file.size()});
    return is_new ? entry->second = offset_of(file) : entry->second;
  }

  uint32_t number_of(const SourceFunction* function) {
    if (function == nullptr) return kNone;
    const auto [entry, is_new] = function_numbers_.try_emplace(function, functions_.size());
    if (is_new) {
      functions_.push_back({offset_of(function->linkage_name), offset_of(function->name),
                            offset_of(function->outer_linkage_name), offset_of(function->scopes),
                            function->start_line});
    }
    return entry->second;
  }

  std::vector<uint64_t> starts_;
  std::vector<uint32_t> innermost_;
  std::vector<Node> nodes_;
  std::vector<Function> functions_;
  std::string strings_;
  boost::unordered_flat_map<Node, uint32_t, MemberHash> node_numbers_;
  boost::unordered_flat_map<const SourceFunction*, uint32_t> function_numbers_;
  boost::unordered_flat_map<std::pair<const void*, size_t>, uint32_t> files_;
  boost::unordered_flat_map<std::string_view, uint32_t, TextHash> offsets_;
};

std::string UnitTable::encode(std::span<const uint64_t> starts,
                              std::span<const std::vector<SourceFrame>> chains) {
  Encoder encoder;
  for (size_t index = 0; index < starts.size(); ++index) encoder.add(starts[index], chains[index]);
  return encoder.finish();
}

UnitTable::UnitTable(Bytes bytes, SourceStorage& storage) : storage_(storage) {
  Cursor cursor(bytes, ByteOrder::native);
  starts_ = take_array<uint64_t>(cursor);
  innermost_ = take_array<uint32_t>(cursor);
  nodes_ = take_array<Node>(cursor);
  functions_ = take_array<Function>(cursor);
  strings_ = take_array<char>(cursor);
  made_.resize(functions_.size());
}

std::string_view UnitTable::text(uint32_t offset) const {
  uint32_t size = 0;
  std::memcpy(&size, &strings_[offset], sizeof size);
  return {strings_.data() + offset + sizeof size, size};
}

const SourceFunction* UnitTable::function(uint32_t number) {
  if (number == kNone) return nullptr;
  if (made_[number] == nullptr) {
    const Function& row = functions_[number];
    made_[number] = &storage_.functions.emplace_back(
        SourceFunction{text(row.linkage_name), text(row.name), text(row.outer_linkage_name),
                       std::string(text(row.scopes)), row.start_line});
  }
  return made_[number];
}

std::vector<SourceFrame> UnitTable::chain_at(uint64_t address) {
  const auto after =
      static_cast<size_t>(std::ranges::upper_bound(starts_, address) - starts_.begin());
  const uint32_t innermost = after == 0 ? kNone : innermost_[after - 1];
  size_t depth = 0;
  for (uint32_t node = innermost; node != kNone; node = nodes_[node].caller) ++depth;
  std::vector<SourceFrame> chain(depth);
  for (uint32_t node = innermost; node != kNone; node = nodes_[node].caller) {
    const Node& row = nodes_[node];
    chain[--depth] = {function(row.function), text(row.file), row.line, row.discriminator};
  }
  return chain;
}

}  // namespace tconv
