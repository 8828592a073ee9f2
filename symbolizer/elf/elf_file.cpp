#include "elf/elf_file.h"

#include <llvm/Object/ELF.h>

#include <libdeflate.h>
#include <algorithm>

#include "base/error.h"
#include "base/files_read.h"
#include "base/prefetch.h"

#include "base/elf_notes.h"
#include "base/text.h"
#include "base/unpacking.h"
#include "elf/dynamic_segment.h"
#include "elf/module_layout.h"
#include "elf/section_unpacking.h"
#include "elf/supplement_link.h"
#include "zip/zip_directory.h"

namespace tconv {
namespace {

namespace elf = llvm::ELF;
namespace object = llvm::object;

template <class T>
T value_or_empty(llvm::Expected<T> expected) {
  if (expected) return std::move(*expected);
  llvm::consumeError(expected.takeError());
  return {};
}

// Calls `visit` with a value of LLVM's type for the target's layout.
template <class Visit>
auto with_layout(const ElfTarget& target, const Visit& visit) {
  const bool little = target.order == ByteOrder::little;
  if (target.word_size == 8) return little ? visit(object::ELF64LE{}) : visit(object::ELF64BE{});
  return little ? visit(object::ELF32LE{}) : visit(object::ELF32BE{});
}

template <class Layout>
object::ELFFile<Layout> parse(const ElfFile& file) {
  auto parsed = object::ELFFile<Layout>::create(as_text(file.bytes()));
  if (parsed) return std::move(*parsed);
  llvm::consumeError(parsed.takeError());
  throw Error(file.path(), "its ELF header is cut short");
}

// Reads one symbol table's entries and names.
template <class Layout>
struct SymbolReader {
  SymbolReader() = default;
  SymbolReader(const object::ELFFile<Layout>& parsed, const typename Layout::Shdr& header)
      : entries(value_or_empty(parsed.symbols(&header))),
        names(as_bytes(value_or_empty(parsed.getStringTableForSymtab(header)))) {}

  std::string_view name(size_t index) const {
    return index < entries.size() ? c_string(tail(names, entries[index].st_name)) : "";
  }

  typename Layout::SymRange entries;
  Bytes names;
};

template <class Layout>
SymbolReader<Layout> symbol_table(const ElfFile& file, uint32_t type) {
  const auto parsed = parse<Layout>(file);
  for (const auto& header : value_or_empty(parsed.sections())) {
    if (header.sh_type == type) return {parsed, header};
  }
  return {};
}

// A symbol has room for section numbers up to 65,279. Higher ones are in SHT_SYMTAB_SHNDX.
Bytes extended_section_numbers(const ElfFile& file) {
  const auto table =
      std::ranges::find(file.sections(), uint32_t{elf::SHT_SYMTAB_SHNDX}, &ElfSection::type);
  return table != file.sections().end() ? table->stored : Bytes{};
}

template <class Layout>
std::vector<ElfSymbol> read_symbols(const ElfFile& file, uint32_t table_type) {
  const SymbolReader<Layout> reader = symbol_table<Layout>(file, table_type);
  const Bytes extended = table_type == elf::SHT_SYMTAB ? extended_section_numbers(file) : Bytes{};
  std::vector<ElfSymbol> symbols;
  symbols.reserve(reader.entries.size());
  for (size_t index = 0; index < reader.entries.size(); ++index) {
    // Names lie in any order, and measuring them is most of the work.
    constexpr size_t kAhead = 16;
    if (index + kAhead < reader.entries.size()) {
      const Bytes name = tail(reader.names, reader.entries[index + kAhead].st_name);
      prefetch_memory(name.data());
      prefetch_memory(tail(name, 64).data());
    }
    const auto& entry = reader.entries[index];
    const bool is_function =
        entry.getType() == elf::STT_FUNC || entry.getType() == elf::STT_GNU_IFUNC;
    if (!is_function && entry.getType() != elf::STT_NOTYPE) continue;
    uint32_t number = entry.st_shndx;
    if (number >= elf::SHN_LORESERVE) {
      if (number != elf::SHN_XINDEX || index >= extended.size() / 4) continue;
      number = load<uint32_t>(&extended[4 * index], file.target().order);
    }
    if (number >= file.sections().size()) continue;
    const ElfSection& section = file.sections()[number];
    if (!section.is_code()) continue;
    const uint64_t base = file.is_relocatable() ? section.address : 0;
    symbols.push_back({reader.name(index), base + entry.st_value, entry.st_size, &section,
                       is_function, entry.getBinding() == elf::STB_LOCAL});
  }
  return symbols;
}

template <class Layout>
std::vector<ElfImport> read_imports(const ElfFile& file) {
  const auto parsed = parse<Layout>(file);
  const auto headers = value_or_empty(parsed.sections());
  const uint32_t relative = parsed.getRelativeRelocationType();
  std::vector<ElfImport> imports;
  for (const auto& header : headers) {
    const bool has_addends = header.sh_type == elf::SHT_RELA;
    if (!has_addends && header.sh_type != elf::SHT_REL) continue;
    if ((header.sh_flags & elf::SHF_ALLOC) == 0 || header.sh_link >= headers.size()) continue;
    const SymbolReader<Layout> reader(parsed, headers[header.sh_link]);
    const auto add = [&](const auto& entry, int64_t addend) {
      if (entry.getType(parsed.isMips64EL()) == relative) return;
      imports.push_back({entry.r_offset, reader.name(entry.getSymbol(parsed.isMips64EL())),
                         static_cast<uint64_t>(addend)});
    };
    if (has_addends) {
      for (const auto& entry : value_or_empty(parsed.relas(header))) add(entry, entry.r_addend);
    } else {
      for (const auto& entry : value_or_empty(parsed.rels(header))) add(entry, 0);
    }
  }
  return imports;
}

template <class Layout>
bool relocations_are_sound(const ElfFile& file) {
  const auto parsed = parse<Layout>(file);
  const auto headers = value_or_empty(parsed.sections());
  return std::ranges::all_of(headers, [&](const auto& header) {
    if (header.sh_type == elf::SHT_CREL || header.sh_type == elf::SHT_SYMTAB_SHNDX) return false;
    if (header.sh_type != elf::SHT_RELA && header.sh_type != elf::SHT_REL) return true;
    if (header.sh_link >= headers.size() || headers[header.sh_link].sh_type != elf::SHT_SYMTAB)
      return false;
    const size_t symbols = value_or_empty(parsed.symbols(&headers[header.sh_link])).size();
    const auto are_sound = [&](const auto& entries) {
      return entries.size() * sizeof(entries[0]) == header.sh_size &&
             std::ranges::all_of(entries, [&](const auto& entry) {
               return entry.getSymbol(parsed.isMips64EL()) < symbols;
             });
    };
    return header.sh_type == elf::SHT_RELA ? are_sound(value_or_empty(parsed.relas(header)))
                                           : are_sound(value_or_empty(parsed.rels(header)));
  });
}

}  // namespace

struct ElfFile::Unpacked : Lazy<UnpackedSection> {};

bool ElfSection::is_code() const { return (flags & elf::SHF_EXECINSTR) != 0; }

bool ElfSegment::is_loaded() const { return type == elf::PT_LOAD; }

ElfFilePtr ElfFile::open(const std::string& path) {
  constexpr size_t kLargestModule = size_t{1} << 30;
  const MappedFile file = MappedFile::to_inspect(path);
  if (!is_compressed(file.bytes()) || base_name(path).find(".ko") == std::string_view::npos) {
    ElfFilePtr elf = std::make_shared<ElfFile>(path, file, file.bytes(), "");
    ReadLog::note(path);
    return elf;
  }
  ReadLog::note(path);
  std::optional<std::string> content = unpack_whole(file.bytes(), kLargestModule);
  if (!content) throw Error(path, "cannot be unpacked");
  return from_memory(path, std::move(*content));
}

ElfFilePtr ElfFile::try_open(const std::string& path) {
  try {
    return open(path);
  } catch (const Error&) {
    return nullptr;
  }
}

ElfFilePtr ElfFile::try_open_in_zip(const std::string& path, std::string_view name,
                                    uint64_t offset) {
  try {
    const MappedFile zip(path);
    for (const StoredEntry& entry : stored_zip_entries(zip.bytes())) {
      const bool is_wanted = name.empty() ? offset - entry.offset < entry.size : entry.name == name;
      // Only an aligned entry can have been mapped.
      if (!is_wanted || entry.offset % alignof(uint64_t) != 0) continue;
      return std::make_shared<ElfFile>(path + "!/" + std::string(entry.name), zip,
                                       zip.bytes().subspan(entry.offset, entry.size), "");
    }
    return nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

ElfFilePtr ElfFile::from_memory(std::string name, std::string bytes) {
  return std::make_shared<ElfFile>(std::move(name), MappedFile(), Bytes{}, std::move(bytes));
}

ElfFile::ElfFile(std::string path, MappedFile file, Bytes part, std::string memory)
    : path_(std::move(path)),
      file_(std::move(file)),
      memory_(std::move(memory)),
      bytes_(memory_.empty() ? part : as_bytes(memory_)) {
  if (!is_elf(bytes_) || bytes_.size() < elf::EI_NIDENT) {
    throw Error(path_, "is not an ELF file");
  }
  target_.word_size = bytes_[elf::EI_CLASS] == elf::ELFCLASS64 ? 8 : 4;
  target_.order = bytes_[elf::EI_DATA] == elf::ELFDATA2MSB ? ByteOrder::big : ByteOrder::little;
  with_layout(target_, [this]<class Layout>(Layout) { read_headers<Layout>(); });
  if (is_relocatable_) segments_ = {lay_out_module(sections_)};
  place_injected_code();
  for (const ElfSection& each : sections_) {
    if (each.is_code()) first_code_address_ = std::min(first_code_address_, each.address);
  }
  for (const ElfSegment& each : segments_) {
    if (!sections_.empty() || !each.is_loaded() || !each.executable) continue;
    code_segments_.push_back({"", elf::SHT_PROGBITS, elf::SHF_EXECINSTR, each.address,
                              each.file_size, each.alignment,
                              slice(bytes_, each.offset, each.file_size).value_or(Bytes{})});
  }
  if (first_code_address_ == UINT64_MAX) first_code_address_ = 1;
  unpacked_ = std::vector<Unpacked>(sections_.size());
  if (build_id_.empty()) build_id_ = id_of_supplement(*this);
}

ElfFile::~ElfFile() = default;

// `perf inject --jit` makes a file of each function, with no program header or a wrong one.
void ElfFile::place_injected_code() {
  const ElfSection* text = section(".text");
  if (is_relocatable_ || segments_.size() > 1 || text == nullptr || text->address != entry_point_ ||
      std::ranges::count_if(sections_, &ElfSection::is_code) != 1) {
    return;
  }
  const auto offset = static_cast<uint64_t>(text->stored.data() - bytes_.data());
  // Firmware can look the same, but its one segment fits.
  if (!segments_.empty() && segments_[0].address - segments_[0].offset == text->address - offset &&
      segments_[0].executable)
    return;
  segments_ = {{elf::PT_LOAD, true, offset, text->address, text->size, text->size}};
}

template <class Layout>
void ElfFile::read_headers() {
  const auto parsed = parse<Layout>(*this);
  // LLVM reads the tables in place, as aligned structures.
  if ((parsed.getHeader().e_phoff | parsed.getHeader().e_shoff) % target_.word_size != 0) {
    throw Error(path_, "its ELF header is damaged");
  }
  target_.machine = parsed.getHeader().e_machine;
  entry_point_ = parsed.getHeader().e_entry;
  is_relocatable_ = parsed.getHeader().e_type == elf::ET_REL;
  has_fixed_addresses_ = parsed.getHeader().e_type == elf::ET_EXEC;
  const auto stored = [this](uint64_t offset, uint64_t size) {
    return slice(bytes_, offset, size).value_or(Bytes{});
  };
  const auto look_for_build_id = [this](Bytes notes) {
    if (build_id_.empty()) build_id_ = BuildId::from_notes(notes, target_.order);
  };
  const auto headers = value_or_empty(parsed.sections());
  const Bytes names = as_bytes(value_or_empty(parsed.getSectionStringTable(headers)));
  for (const auto& header : headers) {
    sections_.push_back(
        {c_string(tail(names, header.sh_name)), header.sh_type, header.sh_flags, header.sh_addr,
         header.sh_size, header.sh_addralign,
         header.sh_type == elf::SHT_NOBITS ? Bytes{} : stored(header.sh_offset, header.sh_size)});
    if (header.sh_type == elf::SHT_NOTE) look_for_build_id(sections_.back().stored);
  }
  for (const auto& header : value_or_empty(parsed.program_headers())) {
    segments_.push_back({header.p_type, (header.p_flags & elf::PF_X) != 0, header.p_offset,
                         header.p_vaddr, header.p_filesz, header.p_memsz, header.p_align});
    if (header.p_type == elf::PT_NOTE) look_for_build_id(stored(header.p_offset, header.p_filesz));
  }
}

const ElfSection* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find_if(sections_, [name](const ElfSection& each) {
    if (each.stored.empty()) return false;
    return each.name == name || (name.starts_with(".debug_") && each.name.starts_with(".zdebug_") &&
                                 each.name.substr(2) == name.substr(1));
  });
  return found == sections_.end() ? nullptr : &*found;
}

Bytes ElfFile::contents(std::string_view name) const {
  const ElfSection* found = section(name);
  return found != nullptr ? contents(*found) : Bytes{};
}

Bytes ElfFile::contents(const ElfSection& section) const {
  if (!is_packed(section)) return section.stored;
  const auto unpack = [&] {
    UnpackedSection unpacked = unpack_section(section, target_);
    const auto offset = static_cast<size_t>(section.stored.data() - file_.bytes().data());
    if (memory_.empty()) file_.release(offset, offset + section.stored.size());
    return unpacked;
  };
  return unpacked_[static_cast<size_t>(&section - sections_.data())].get(unpack).bytes();
}

Bytes ElfFile::bytes_at(uint64_t address) const {
  for (const ElfSegment& segment : segments_) {
    if (segment.is_loaded() && address - segment.address < segment.file_size) {
      const Bytes whole = slice(bytes_, segment.offset, segment.file_size).value_or(Bytes{});
      return tail(whole, address - segment.address);
    }
  }
  return {};
}

bool ElfFile::has_code() const {
  if (sections_.empty()) return !segments_.empty();
  return std::ranges::any_of(
      sections_, [](const ElfSection& each) { return each.is_code() && !each.stored.empty(); });
}

uint32_t ElfFile::code_checksum() const {
  uint32_t checksum = 0;
  for (const ElfSection& each : sections_.empty() ? code_segments_ : sections_) {
    if (each.is_code() && !each.stored.empty())
      checksum = libdeflate_crc32(checksum, each.stored.data(), each.stored.size());
  }
  return checksum;
}

// A real range from address zero starts with a function, and ends where a function ends.
bool ElfFile::is_live_code(uint64_t begin, uint64_t end) const {
  if (begin != 0 || is_relocatable_ || first_code_address_ != 0)
    return begin >= first_code_address_;
  const std::vector<uint64_t>& ends = ends_from_zero_.get([this] {
    std::vector<uint64_t> found;
    bool starts_at_zero = false;
    for (const ElfSymbol& symbol : symbols(ElfSymbol::Table::full)) {
      if (!symbol.is_function) continue;
      const uint64_t start = symbol.address & ~uint64_t{1};
      starts_at_zero = starts_at_zero || start == 0;
      found.push_back(start + symbol.size);
    }
    std::ranges::sort(found);
    return starts_at_zero ? found : std::vector<uint64_t>();
  });
  return std::ranges::binary_search(ends, end);
}

std::vector<ElfSymbol> ElfFile::symbols(ElfSymbol::Table table) const {
  if (sections_.empty() && table == ElfSymbol::Table::dynamic)
    return symbols_of_dynamic_segment(*this, code_segments_);
  const uint32_t type = table == ElfSymbol::Table::full ? elf::SHT_SYMTAB : elf::SHT_DYNSYM;
  return with_layout(target_,
                     [&]<class Layout>(Layout) { return read_symbols<Layout>(*this, type); });
}

std::optional<uint64_t> ElfFile::address_of_symbol(std::string_view name) const {
  return with_layout(target_, [&]<class Layout>(Layout) -> std::optional<uint64_t> {
    const SymbolReader<Layout> reader = symbol_table<Layout>(*this, elf::SHT_SYMTAB);
    for (size_t index = 0; index < reader.entries.size(); ++index) {
      if (reader.name(index) == name) return reader.entries[index].st_value;
    }
    return std::nullopt;
  });
}

std::vector<std::pair<uint64_t, uint64_t>> ElfFile::variables() const {
  return with_layout(target_, [&]<class Layout>(Layout) {
    const SymbolReader<Layout> reader = symbol_table<Layout>(*this, elf::SHT_SYMTAB);
    std::vector<std::pair<uint64_t, uint64_t>> found;
    for (const auto& entry : reader.entries) {
      if (entry.getType() == elf::STT_OBJECT)
        found.emplace_back(uint64_t{entry.st_value}, uint64_t{entry.st_size});
    }
    return found;
  });
}

std::vector<std::string_view> ElfFile::dynamic_symbol_names() const {
  return with_layout(target_, [&]<class Layout>(Layout) {
    const SymbolReader<Layout> reader = symbol_table<Layout>(*this, elf::SHT_DYNSYM);
    std::vector<std::string_view> names(reader.entries.size());
    for (size_t index = 0; index < names.size(); ++index) names[index] = reader.name(index);
    return names;
  });
}

bool ElfFile::can_be_relocated() const {
  const auto is_whole = [this](const ElfSection& each) {
    return !is_packed(each) || (section(each.name) == &each && !contents(each.name).empty());
  };
  return std::ranges::all_of(sections_, is_whole) &&
         with_layout(target_,
                     [&]<class Layout>(Layout) { return relocations_are_sound<Layout>(*this); });
}

std::vector<ElfImport> ElfFile::imports() const {
  return with_layout(target_, [&]<class Layout>(Layout) { return read_imports<Layout>(*this); });
}

}  // namespace tconv
