// Dumps of a firmware's memory, and its UART stream. The dumps of one run are one capture, in
// whichever order they come.
#include <fmt/format.h>
#include <algorithm>

#include "builder/firmware_samples.h"
#include "firmware/firmware_ring.h"
#include "firmware/ring_join.h"
#include "firmware/ring_stream.h"
#include "import/importers.h"
#include "memory_dump/memory_dump.h"

namespace tconv {
namespace {

struct RingDump {
  std::vector<firmware::RingRun> rings;
  CaptureFacts losses;
};

struct JoinedDumps {
  std::vector<firmware::JoinedRun> runs;  // One for each core.
  size_t dump_count = 0;
  CaptureFacts losses;
};

// Memory with a few lines missing.
struct PatchedRegion {
  uint64_t address = 0;
  std::string bytes;
  std::string is_missing;  // For each byte.
};

std::vector<PatchedRegion> patch_holes(memory_dump::MemoryDump& memory) {
  std::vector<PatchedRegion> patched;
  auto hole = memory.holes.begin();
  for (memory_dump::Region& region : memory.regions) {
    const bool follows_hole = !patched.empty() && hole != memory.holes.end() &&
                              *hole == patched.back().address + patched.back().bytes.size() &&
                              region.address > *hole &&
                              region.address - *hole <= memory_dump::kWidestHole;
    if (!follows_hole) {
      patched.push_back({region.address, std::move(region.bytes)});
      continue;
    }
    PatchedRegion& last = patched.back();
    const size_t offset = region.address - last.address;
    last.is_missing.resize(last.bytes.size(), 0);
    last.is_missing.resize(offset, 1);
    last.bytes.resize(offset);
    last.bytes += region.bytes;
    ++hole;
  }
  return patched;
}

// From raw memory or from text.
RingDump read_ring_dump(const Input& input) {
  RingDump dump{firmware::find_rings(input.file, input.name)};
  if (!dump.rings.empty()) return dump;
  memory_dump::MemoryDump memory = memory_dump::read_memory_dump(input);
  dump.losses.bad_lines = memory.bad_lines;
  if (!memory.holes.empty()) {
    dump.losses.report(Diagnostic::dump_has_holes, {fmt::format("{:#x}", memory.holes.front())},
                       memory.holes.size());
  }
  for (const PatchedRegion& region : patch_holes(memory)) {
    std::ranges::move(firmware::find_rings(MappedFile::of_memory(as_bytes(region.bytes)),
                                           input.name, region.is_missing),
                      std::back_inserter(dump.rings));
  }
  if (dump.rings.empty()) throw Error(input.name, "the header of its firmware ring is damaged");
  return dump;
}

// Its rings are copied, so that thousands of dumps can wait without their files.
std::optional<Part> as_ring_dump(const Input& input, const DumpOptions& /*options*/) {
  Part part{input, "", read_ring_dump(input)};
  part.input.file = {};
  return part;
}

CaptureFacts import_runs(const JoinedDumps& dumps, ProfileBuilder& builder) {
  FirmwareSamples samples(builder);
  for (const firmware::JoinedRun& joined : dumps.runs) samples.add(firmware::stream_of(joined.run));
  CaptureFacts facts = std::move(samples).finish();
  facts.add_losses(dumps.losses);
  const uint64_t repeats = dumps.runs.front().repeats;
  if (repeats > 0 && dumps.dump_count > 1) facts.report(Diagnostic::dump_repeated, {}, repeats);
  if (std::ranges::any_of(dumps.runs, &firmware::JoinedRun::may_follow_gap))
    facts.report(Diagnostic::dumps_apart);
  return facts;
}

std::vector<Capture> join_ring_dumps(std::vector<Part> parts, std::vector<Error>& /*refused*/) {
  std::vector<std::vector<firmware::RingRun>> rings;
  rings.reserve(parts.size());
  for (Part& part : parts) rings.push_back(std::move(std::any_cast<RingDump&>(part.content).rings));

  // The rings of several cores go together, under their first dump.
  std::vector<Capture> captures;
  std::shared_ptr<JoinedDumps> dumps;
  std::set<size_t> members;
  for (firmware::JoinedRun& run : firmware::join_rings(std::move(rings))) {
    if (members.empty() || *members.begin() != *run.dumps.begin()) {
      dumps = std::make_shared<JoinedDumps>();
      captures.push_back(
          {{}, [dumps](ProfileBuilder& builder) { return import_runs(*dumps, builder); }, "ring"});
      members.clear();
    }
    for (const size_t dump : run.dumps) {
      if (!members.insert(dump).second) continue;
      captures.back().inputs.push_back(parts[dump].input);
      dumps->losses.add_losses(
          std::exchange(std::any_cast<RingDump&>(parts[dump].content).losses, {}));
    }
    dumps->dump_count = members.size();
    dumps->runs.push_back(std::move(run));
  }
  return captures;
}

}  // namespace

// Longer and longer starts of the text are tried, so that little of it is read twice.
bool holds_ring_as_text(Bytes bytes) {
  constexpr size_t kFirstLook = size_t{64} << 10;
  if (!memory_dump::is_memory_dump(bytes)) return false;
  const auto has_ring = [](const memory_dump::Region& region) {
    return firmware::holds_ring(as_bytes(region.bytes));
  };
  try {
    for (size_t size = kFirstLook;; size *= 16) {
      const Input start{.file = MappedFile::of_memory(bytes.first(std::min(size, bytes.size())))};
      if (std::ranges::any_of(memory_dump::read_memory_dump(start).regions, has_ring)) return true;
      if (size >= bytes.size()) return false;
    }
  } catch (const Error&) {
    return true;  // Reading it says why not, and names the file.
  }
}

const PartJoiner kFirmwareDumpJoiner{"firmware dumps", as_ring_dump, join_ring_dumps};

CaptureFacts import_ring_dump(const Input& input, ProfileBuilder& builder) {
  RingDump dump = read_ring_dump(input);
  JoinedDumps alone{{}, 1, dump.losses};
  std::vector<std::vector<firmware::RingRun>> rings(1);
  rings.front() = std::move(dump.rings);
  alone.runs = firmware::join_rings(std::move(rings));
  return import_runs(alone, builder);
}

CaptureFacts import_ring_stream(const Input& input, ProfileBuilder& builder) {
  const firmware::RingStream stream = firmware::read_ring_stream(input.file.bytes());
  FirmwareSamples samples(builder);
  for (const firmware::StreamedRun& run : stream.runs) {
    samples.add(firmware::stream_of(run.blank.settings, [&](const firmware::StretchVisitor& visit) {
      run.for_each_stretch(visit);
    }));
  }
  CaptureFacts facts = std::move(samples).finish();
  facts.unreadable_bytes += stream.damaged_bytes;
  return facts;
}

}  // namespace tconv
