// Compares our rules with LLVM's tables on real binaries of every architecture. Set
// TCONV_MORE_BINARIES to a folder to compare on all that it holds too.
#include <gtest/gtest.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugFrame.h>
#include <llvm/Object/ObjectFile.h>

#include <filesystem>
#include <map>

#include "cfi/ehabi_table.h"
#include "elf/elf_file.h"
#include "module/module.h"

namespace tconv {
namespace {

namespace fs = std::filesystem;
using llvm::dwarf::UnwindLocation;
using llvm::dwarf::UnwindRow;
using Kind = RegisterRule::Kind;
using Visit = std::function<void(const Module&, uint64_t address, const UnwindRow&)>;

void visit_rows(const Module& module, llvm::Expected<const llvm::DWARFDebugFrame*> frames,
                const Visit& visit) {
  for (const llvm::dwarf::FrameEntry& entry : llvm::cantFail(std::move(frames))->entries()) {
    const auto* fde = llvm::dyn_cast<llvm::dwarf::FDE>(&entry);
    if (fde == nullptr || fde->getInitialLocation() == 0) continue;
#if LLVM_VERSION_MAJOR >= 21
    llvm::Expected<llvm::dwarf::UnwindTable> table = llvm::dwarf::createUnwindTable(fde);
#else
    llvm::Expected<llvm::dwarf::UnwindTable> table = llvm::dwarf::UnwindTable::create(fde);
#endif
    if (llvm::errorToBool(table.takeError())) continue;
    std::map<uint64_t, const UnwindRow*> rows;  // Of several for one address, the last holds.
    for (const UnwindRow& row : *table) rows[row.getAddress()] = &row;
    for (const auto& [address, row] : rows) {
      if (address - fde->getInitialLocation() < fde->getAddressRange())
        visit(module, address, *row);
    }
  }
}

void visit_module(const Module& module, const Visit& visit) {
  const auto context_of = [](const ElfFile& file, auto& object) {
    object =
        llvm::cantFail(llvm::object::ObjectFile::createELFObjectFile({as_text(file.bytes()), ""}));
    return llvm::DWARFContext::create(*object);
  };
  std::unique_ptr<llvm::object::ObjectFile> object;
  visit_rows(module, context_of(*module.binary(), object)->getEHFrame(), visit);
  if (module.debug_file() != nullptr) {
    visit_rows(module, context_of(*module.debug_file(), object)->getDebugFrame(), visit);
  }
}

// Calls `visit` for each row of each binary under `folder`, with its debug file.
void for_each_row(const fs::path& folder, const Visit& visit) {
  std::vector<ElfFilePtr> binaries;
  std::map<std::string, ElfFilePtr> debug_files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const ElfFilePtr file = ElfFile::try_open(entry.path());
    if (!file || file->is_relocatable()) continue;
    if (file->has_code()) binaries.push_back(file);
    if (!file->has_code()) debug_files[file->build_id().hex()] = file;
  }
  for (const ElfFilePtr& binary : binaries) {
    const ElfFile* debug = debug_files[binary->build_id().hex()].get();
    visit_module(Module(binary, [debug] { return debug; }), visit);
  }
}

void for_each_row(const Visit& visit) {
  for_each_row(TCONV_SAMPLES, visit);
  if (const char* more = std::getenv("TCONV_MORE_BINARIES")) for_each_row(more, visit);
}

std::optional<int64_t> saved_offset(const FrameRule& rule, Register which) {
  for (const RegisterRule& each : rule.registers) {
    if (each.target == which && each.kind == Kind::saved_at_offset) return each.operand;
  }
  return std::nullopt;
}

std::optional<int64_t> saved_offset(const UnwindRow& row, uint32_t column) {
  const std::optional<UnwindLocation> location =
      row.getRegisterLocations().getRegisterLocation(column);
  if (!location || !(*location == UnwindLocation::createAtCFAPlusOffset(location->getOffset())))
    return std::nullopt;
  return location->getOffset();
}

void expect_same_rule(const Module& module, uint64_t address, const UnwindRow& row) {
  const Architecture& architecture = *module.architecture();
  SCOPED_TRACE(module.binary()->path() + " at " + std::to_string(address));
  const FrameRule rule =
      module.unwind_tables().exact_rule_at(address, architecture).value_or(FrameRule{});
  const UnwindLocation& cfa = row.getCFAValue();
  EXPECT_EQ(!rule.cfa_expression.empty(), cfa.getLocation() == UnwindLocation::DWARFExpr);
  if (cfa.getLocation() == UnwindLocation::RegPlusOffset) {
    EXPECT_EQ(rule.cfa_register, architecture.register_of(cfa.getRegister()));
    EXPECT_EQ(rule.cfa_offset, cfa.getOffset());
  }
  for (uint32_t column = 0; column < 70; ++column) {
    const Register which = architecture.register_of(column);
    if (which == kNoRegister) continue;
    EXPECT_EQ(saved_offset(rule, which), saved_offset(row, column)) << column;
  }
}

TEST(CallFrameInformation, GivesLlvmsTables) {
  std::map<std::string_view, int> rows;
  const Visit compare = [&](const Module& module, uint64_t address, const UnwindRow& row) {
    ++rows[module.architecture()->name];
    expect_same_rule(module, address, row);
  };
  for_each_row(compare);
  visit_module(Module(ElfFile::open(TCONV_LIBC), [] { return nullptr; }), compare);
  EXPECT_EQ(rows.size(), 8U);
  for (const auto& [name, count] : rows) EXPECT_GT(count, 20) << name;
}

// Each row starts at an instruction, in a prologue, a body or an epilogue.
TEST(RulesReadFromCode, AgreeWithCallFrameInformation) {
  struct Tally {
    int rows = 0;
    int right = 0;
    int wrong = 0;
  };
  std::map<std::string_view, Tally> tallies = {
      {"aarch64", {}}, {"arm", {}}, {"mips", {}}, {"riscv64", {}}};
  for_each_row([&](const Module& module, uint64_t address, const UnwindRow& row) {
    const Architecture& architecture = *module.architecture();
    const UnwindLocation& cfa = row.getCFAValue();
    if (!tallies.contains(architecture.name) || cfa.getRegister() != architecture.stack_pointer)
      return;
    Tally& tally = tallies[architecture.name];
    ++tally.rows;
    const auto rule =
        architecture.infer_rule({.code = module.code_around({address}), .pc = address});
    if (!rule || rule->cfa_register != architecture.stack_pointer) return;
    const std::optional<int64_t> slot = saved_offset(*rule, kProgramCounter);
    const bool is_right = rule->cfa_offset == cfa.getOffset() &&
                          (!slot || slot == saved_offset(row, architecture.return_column));
    ++(is_right ? tally.right : tally.wrong);
    if (!is_right)
      std::cout << module.binary()->path() << " differs at 0x" << std::hex << address << std::dec
                << "\n";
  });
  for (const auto& [name, tally] : tallies) {
    std::cout << name << ": " << tally.right << " right, " << tally.wrong << " wrong of "
              << tally.rows << "\n";
    EXPECT_EQ(tally.wrong, 0) << name;
    EXPECT_GT(tally.right, tally.rows * 3 / 4) << name;
  }
}

// From the table of opcodes in ARM's exception handling ABI.
TEST(Ehabi, FollowsTheVirtualStackPointer) {
  // vsp = r7; vsp += 8; vpop {d8-d9}; pop {r3}; pop {r4-r7, lr}
  const FrameRule rule =
      ehabi_rule(as_bytes("\x97\x01\xc9\x81\xb1\x08\xab\xb0")).value_or(FrameRule{});
  EXPECT_EQ(rule.cfa_register, 7);
  EXPECT_EQ(rule.cfa_offset, 8 + 16 + 4 + 20);
  EXPECT_EQ(saved_offset(rule, 14), -4);
  EXPECT_EQ(saved_offset(rule, 3), -24);
  EXPECT_EQ(ehabi_rule(as_bytes("\xb2\x01")).value_or(FrameRule{}).cfa_offset, 0x208);
  EXPECT_FALSE(ehabi_rule(as_bytes({"\x80\x00", 2})));  // "Refuse to unwind".
  EXPECT_FALSE(ehabi_rule(as_bytes("\xff")));
}

TEST(Ehabi, SkipsSignaturesAndCoprocessorRegisters) {
  // The signature's modifier; pop the signature; wR10-wR12; wR1-wR2; wCGR0 and wCGR3.
  EXPECT_EQ(ehabi_rule(as_bytes("\xb5\xb4\xc2\xc6\x11\xc7\x09")).value_or(FrameRule{}).cfa_offset,
            4 + 24 + 16 + 8);
}

}  // namespace
}  // namespace tconv
