#include "support/perf_builder.h"

#include <linux/perf_event.h>
#include <zstd.h>

#include <utility>

namespace tconv::test {
namespace {

constexpr uint64_t kMagic = 0x32454c4946524550;
constexpr size_t kAttrSize = 128;
constexpr uint64_t kFirstId = 100;
constexpr unsigned kBuildIdFeature = 2;

uint32_t id_bits(int32_t id) { return static_cast<uint32_t>(id); }

std::string padded(std::string bytes, size_t multiple) {
  bytes.resize((bytes.size() + multiple - 1) / multiple * multiple);
  return bytes;
}

}  // namespace

Packer& Packer::number(uint64_t value, size_t size) {
  for (size_t index = 0; index < size; ++index) {
    const size_t byte = order_ == ByteOrder::little ? index : size - 1 - index;
    bytes_ += static_cast<char>(value >> (8 * byte));
  }
  return *this;
}

Packer& Packer::words(const std::vector<uint64_t>& values) {
  for (const uint64_t value : values) u64(value);
  return *this;
}

Packer& Packer::raw(std::string_view bytes) {
  bytes_ += bytes;
  return *this;
}

Packer& Packer::text(std::string_view value) { return raw(padded(std::string(value) + '\0', 8)); }

std::string PerfBuilder::framed(uint32_t type, uint16_t misc, const std::string& body) const {
  return packer().u32(type).u16(misc).u16(8 + body.size()).raw(body).bytes();
}

PerfBuilder& PerfBuilder::record(uint32_t type, uint16_t misc, const std::string& body) {
  records_ += framed(type, misc, body);
  return *this;
}

PerfBuilder& PerfBuilder::side_band(uint32_t type, uint16_t misc, const std::string& body,
                                    uint64_t time, int32_t tid) {
  return record(
      type, misc,
      packer().raw(body).u32(id_bits(tid)).u32(id_bits(tid)).words({time, 0, kFirstId}).bytes());
}

PerfBuilder& PerfBuilder::sample(const SampleSpec& spec) {
  const EventSpec event = spec.event < events_.size() ? events_[spec.event] : EventSpec{};
  Packer body = packer();
  body.u64(kFirstId + spec.event).u64(spec.ip).u32(id_bits(spec.pid)).u32(id_bits(spec.tid));
  body.u64(spec.time).u32(spec.cpu).u32(0).u64(spec.period);
  body.words(spec.counters);
  if (event.has_callchain) body.u64(spec.chain.size()).words(spec.chain);
  if (event.has_raw) body.u32(spec.raw.size()).raw(spec.raw);
  if (event.branch_type != 0) body.u64(spec.branches.size() / 3).words(spec.branches);
  if (event.register_mask != 0) {
    body.u64(spec.register_abi).words(spec.registers).u64(spec.stack.size());
    if (!spec.stack.empty()) body.raw(spec.stack).u64(spec.stack.size());
  }
  return record(PERF_RECORD_SAMPLE, spec.mode, body.words(spec.later_fields).bytes());
}

PerfBuilder& PerfBuilder::map(const MapSpec& spec) {
  std::string identity = packer().number(spec.build_id.size(), 1).number(0, 3).bytes();
  identity += spec.build_id;
  identity.resize(24);
  Packer body = packer();
  body.u32(id_bits(spec.pid)).u32(id_bits(spec.pid)).words({spec.start, spec.size, spec.offset});
  body.raw(identity).u32(spec.protection).u32(0).text(spec.path);
  const unsigned misc = spec.misc | (spec.build_id.empty() ? 0U : PERF_RECORD_MISC_MMAP_BUILD_ID);
  return side_band(PERF_RECORD_MMAP2, static_cast<uint16_t>(misc), body.bytes(), spec.time);
}

PerfBuilder& PerfBuilder::comm(int32_t pid, int32_t tid, uint64_t time, std::string_view name,
                               bool exec) {
  return side_band(PERF_RECORD_COMM, exec ? kMiscVariant : 0,
                   packer().u32(id_bits(pid)).u32(id_bits(tid)).text(name).bytes(), time);
}

PerfBuilder& PerfBuilder::fork(int32_t pid, int32_t tid, int32_t parent_pid, int32_t parent_tid,
                               uint64_t time) {
  Packer body = packer();
  body.u32(id_bits(pid)).u32(id_bits(parent_pid)).u32(id_bits(tid)).u32(id_bits(parent_tid));
  return side_band(PERF_RECORD_FORK, 0, body.u64(time).bytes(), time);
}

PerfBuilder& PerfBuilder::feature(unsigned number, const std::string& bytes) {
  features_[number] = bytes;
  return *this;
}

PerfBuilder& PerfBuilder::text_feature(unsigned number, std::string_view text) {
  const std::string bytes = packer().text(text).bytes();
  return feature(number, packer().u32(bytes.size()).raw(bytes).bytes());
}

PerfBuilder& PerfBuilder::event_names(const std::vector<std::string>& names) {
  Packer list = packer();
  list.u32(names.size()).u32(kAttrSize);
  for (size_t index = 0; index < names.size(); ++index) {
    const std::string name = packer().text(names[index]).bytes();
    list.raw(attr(events_.at(index))).u32(1).u32(name.size()).raw(name).u64(kFirstId + index);
  }
  return feature(12, list.bytes());
}

PerfBuilder& PerfBuilder::build_id(std::string_view path, std::string_view id) {
  std::string field(id);
  field.resize(24);
  features_[kBuildIdFeature] +=
      framed(67, kUserMode, packer().u32(UINT32_MAX).raw(field).text(path).bytes());
  return *this;
}

PerfBuilder& PerfBuilder::compress(uint32_t type, size_t piece) {
  const std::string plain = std::exchange(records_, {});
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
  for (size_t at = 0; at < packed.size(); at += piece) {
    const std::string part = packed.substr(at, piece);
    record(type, 0, type == 81 ? part : packer().u64(part.size()).raw(padded(part, 8)).bytes());
  }
  return *this;
}

std::string PerfBuilder::attr(const EventSpec& event) const {
  uint64_t fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                    PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | event.later_fields;
  if (event.has_callchain) fields |= PERF_SAMPLE_CALLCHAIN;
  if (event.register_mask != 0) fields |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  if (event.read_format != 0) fields |= PERF_SAMPLE_READ;
  if (event.has_raw) fields |= PERF_SAMPLE_RAW;
  if (event.branch_type != 0) fields |= PERF_SAMPLE_BRANCH_STACK;
  const auto flag = [this](unsigned bit) {
    return 1ULL << (order_ == ByteOrder::big ? 63 - bit : bit);
  };
  uint64_t flags =
      flag(18) | (event.write_backward ? flag(27) : 0) | (event.clock != 0 ? flag(25) : 0);
  for (const unsigned bit : event.flags) flags |= flag(bit);
  Packer bytes = packer();
  bytes.u32(event.type)
      .u32(kAttrSize)
      .words({event.config, 1, fields, event.read_format, flags, 0, 0, 0, event.branch_type});
  return padded(bytes.u64(event.register_mask).u32(0).u32(event.clock).bytes(), kAttrSize);
}

std::string PerfBuilder::file(size_t long_size) const {
  constexpr size_t kHeaderSize = 104;
  constexpr size_t kEntrySize = kAttrSize + 16;
  const size_t attrs_at = kHeaderSize + 8 * events_.size();
  const size_t records_at = attrs_at + kEntrySize * events_.size();
  Packer out = packer();
  out.words({kMagic, kHeaderSize, kEntrySize, attrs_at, records_at - attrs_at, records_at,
             records_.size(), 0, 0});
  std::vector<uint64_t> bitmap(32 / long_size);
  for (const auto& [number, bytes] : features_)
    bitmap[number / (8 * long_size)] |= 1ULL << number % (8 * long_size);
  for (const uint64_t word : bitmap) out.number(word, long_size);
  for (size_t index = 0; index < events_.size(); ++index) out.u64(kFirstId + index);
  for (size_t index = 0; index < events_.size(); ++index) {
    out.raw(attr(events_[index])).words({kHeaderSize + 8 * index, 8});
  }
  out.raw(records_);
  size_t section_at = out.bytes().size() + 16 * features_.size();
  for (const auto& [feature, bytes] : features_) {
    out.words({section_at, bytes.size()});
    section_at += bytes.size();
  }
  for (const auto& [feature, bytes] : features_) out.raw(bytes);
  return out.bytes();
}

std::string PerfBuilder::pipe() const {
  Packer out = packer();
  out.words({kMagic, 16});
  for (size_t index = 0; index < events_.size(); ++index) {
    out.raw(framed(64, 0, packer().raw(attr(events_[index])).u64(kFirstId + index).bytes()));
  }
  for (const auto& [feature, bytes] : features_) {
    if (feature != kBuildIdFeature)
      out.raw(framed(80, 0, packer().u64(feature).raw(bytes).bytes()));
  }
  out.raw(records_);
  if (features_.contains(kBuildIdFeature)) out.raw(features_.at(kBuildIdFeature));
  return out.bytes();
}

}  // namespace tconv::test
