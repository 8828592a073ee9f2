#include "elf/core_file.h"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>
#include <map>

#include "arch/xtensa.h"
#include "base/elf_notes.h"
#include "base/error.h"
#include "elf/elf_file.h"

namespace tconv {
namespace {

// The description of a process ends in four ids, its name and its arguments.
constexpr size_t kNameFromEnd = 16 + 80;
constexpr size_t kPidFromEnd = kNameFromEnd + 16;

// The types of gdb's own notes.
constexpr uint32_t kTargetDescription = 0xff000000;
constexpr uint32_t kRiscvCsrs = 0x900;

}  // namespace

bool CoreFile::recognises(Bytes bytes) {
  if (!is_elf(bytes) || bytes.size() < llvm::ELF::EI_NIDENT) return false;
  const ByteOrder order =
      bytes[llvm::ELF::EI_DATA] == llvm::ELF::ELFDATA2MSB ? ByteOrder::big : ByteOrder::little;
  return Cursor(bytes.subspan(llvm::ELF::EI_NIDENT), order).u16() == llvm::ELF::ET_CORE;
}

CoreFile::CoreFile(const Input& input)
    : file_(std::make_shared<ElfFile>(input.name, input.file, input.file.bytes(), "")) {
  std::vector<DumpedMemory::Region> regions;
  for (const ElfSegment& segment : file_->segments()) {
    const Bytes rest = tail(file_->bytes(), segment.offset);
    const Bytes kept = rest.first(std::min<uint64_t>(segment.file_size, rest.size()));
    missing_bytes_ += segment.file_size - kept.size();
    if (segment.is_loaded()) regions.push_back({segment.address, kept});
    if (segment.type != llvm::ELF::PT_NOTE) continue;
    for_each_note(kept, target().order, [&](std::string_view owner, uint32_t type, Bytes value) {
      notes_.push_back({owner, type, value});
    });
  }
  memory_ = DumpedMemory(std::move(regions));
}

const ElfTarget& CoreFile::target() const { return file_->target(); }

const std::vector<ElfSegment>& CoreFile::segments() const { return file_->segments(); }

Bytes CoreFile::note(std::string_view owner, uint32_t type) const {
  for (const Note& each : notes_) {
    if (each.type == type && each.owner == owner) return each.value;
  }
  return {};
}

bool CoreFile::is_of_process() const {
  return !note("CORE", llvm::ELF::NT_AUXV).empty() || !note("CORE", llvm::ELF::NT_FILE).empty();
}

bool CoreFile::is_from_gdb() const { return !note("GDB", kTargetDescription).empty(); }

uint64_t CoreFile::auxiliary_value(uint64_t type) const {
  for (Cursor cursor(note("CORE", llvm::ELF::NT_AUXV), target().order); !cursor.at_end();) {
    const uint64_t key = cursor.word(target().word_size);
    const uint64_t value = cursor.word(target().word_size);
    if (key == type) return value;
  }
  return 0;
}

// gdb saves them in the order in which its description of the target lists them.
std::vector<std::string_view> CoreFile::csr_names() const {
  constexpr std::string_view kStart = "<reg name=\"";
  std::string_view text = as_text(note("GDB", kTargetDescription));
  text.remove_prefix(std::min(text.find("org.gnu.gdb.riscv.csr"), text.size()));
  text = text.substr(0, text.find("</feature>"));
  std::vector<std::string_view> names;
  for (size_t at = text.find(kStart); at != std::string_view::npos; at = text.find(kStart)) {
    text.remove_prefix(at + kStart.size());
    names.push_back(text.substr(0, text.find('"')));
  }
  return names;
}

std::vector<CoreFile::Thread> CoreFile::threads() const {
  const auto [machine, word, order] = target();
  const Architecture* architecture = find_architecture(machine, word);
  const std::vector<std::string_view> csrs = csr_names();
  std::vector<Thread> threads;
  for (const auto& [owner, type, value] : notes_) {
    Cursor cursor(value, order);
    if (owner == "GDB" && type == kRiscvCsrs && !threads.empty() &&
        value.size() == csrs.size() * word) {
      for (const std::string_view name : csrs) threads.back().csrs[name] = cursor.word(word);
    }
    if (owner != "CORE" || type != llvm::ELF::NT_PRSTATUS) continue;
    // Linux's elf_prstatus: a short siginfo, the signal, two masks, four ids and four times.
    Thread& thread = threads.emplace_back();
    cursor.skip(12);
    thread.signal = cursor.u16();
    cursor.skip(2 + uint64_t{2} * word);
    thread.id = static_cast<int32_t>(cursor.u32());
    cursor.skip(12 + uint64_t{8} * word);
    thread.general_registers = cursor.rest();
    if (architecture == nullptr) continue;
    if (machine == llvm::ELF::EM_XTENSA)
      thread.registers = xtensa::registers_in_core(thread.general_registers);
    for (const Register each : architecture->core_registers.empty()
                                   ? architecture->sampled_registers
                                   : architecture->core_registers) {
      const uint64_t saved = cursor.word(word);
      if (cursor.ok() && each != kNoRegister) thread.registers.set(each, saved);
    }
  }
  // The kernel gives all threads the signal, and puts the one that had it first. Newer QEMUs keep
  // their order, and give it only to that one.
  std::ranges::stable_partition(threads, [](const Thread& each) { return each.signal != 0; });
  return threads;
}

ElfFilePtr CoreFile::file_at(uint64_t address, size_t size) const {
  const Bytes start = memory_.at(address);
  if (!is_elf(start)) return nullptr;
  try {
    return ElfFile::from_memory("", std::string(as_text(start).substr(0, size)));
  } catch (const Error&) {
    return nullptr;
  }
}

BuildId CoreFile::build_id_at(uint64_t address) const {
  constexpr size_t kEnoughForNotes = 16384;
  const ElfFilePtr file = file_at(address, kEnoughForNotes);
  return file ? file->build_id() : BuildId{};
}

std::vector<CoreFile::MappedPart> CoreFile::mapped_files() const {
  const unsigned word = target().word_size;
  Cursor names(note("CORE", llvm::ELF::NT_FILE), target().order);
  const uint64_t count = names.word(word);
  const uint64_t page_size = names.word(word);
  std::vector<MappedPart> files;
  std::map<std::string_view, BuildId> ids;
  for (Cursor ranges(names.take_array(count, uint64_t{3} * word), target().order);
       !ranges.at_end();) {
    MappedPart& file = files.emplace_back();
    file.start = ranges.word(word);
    file.size = ranges.word(word) - file.start;
    file.file_offset = ranges.word(word) * page_size;
    file.path = names.string();
    if (file.file_offset == 0 && ids[file.path].empty()) ids[file.path] = build_id_at(file.start);
  }
  for (MappedPart& file : files) file.build_id = ids[file.path];
  return files;
}

int32_t CoreFile::pid() const {
  const Bytes process = note("CORE", llvm::ELF::NT_PRPSINFO);
  return static_cast<int32_t>(
      Cursor(tail(process, process.size() - kPidFromEnd), target().order).u32());
}

std::string_view CoreFile::program() const {
  const Bytes process = note("CORE", llvm::ELF::NT_PRPSINFO);
  return c_string(slice(process, process.size() - kNameFromEnd, 16).value_or(Bytes{}));
}

}  // namespace tconv
