#include <gtest/gtest.h>

#include "kernel/kernel_functions.h"

namespace tconv {
namespace {

std::string_view name_at(const SymbolTable& table, uint64_t address) {
  const SymbolTable::Symbol* symbol = table.find(address);
  return symbol != nullptr ? symbol->name : "-";
}

TEST(SymbolTable, NeverLendsANeighboursName) {
  const SymbolTable table({{0x200, 0x10, "second"}, {0x100, 0x10, "first"}});
  EXPECT_EQ(name_at(table, 0xff), "-");
  EXPECT_EQ(name_at(table, 0x10f), "first");
  EXPECT_EQ(name_at(table, 0x110), "-");
  EXPECT_EQ(name_at(table, 0x210), "-");
}

TEST(SymbolTable, PrefersThePublicAlias) {
  const SymbolTable table({{0, 8, "__libc_free"},
                           {0, 8, "cfree@GLIBC_2.2.5"},
                           {0, 8, "free"},
                           {0, 8, "f", true},
                           {8, 8, "__GI____scan", true},
                           {8, 8, "___scan", true}});
  EXPECT_EQ(name_at(table, 0), "free");
  EXPECT_EQ(name_at(table, 8), "___scan");
}

TEST(SymbolTable, HandlesLabelsAndNestedFunctions) {
  const SymbolTable table({{0x100, 0x100, "outer"},
                           {0x120, 0x10, "inner"},
                           {0x150, 0x900, "label", true, true},
                           {0x300, 0x900, "bare", true, true},
                           {0x400, 1, "next"}});
  EXPECT_EQ(name_at(table, 0x125), "inner");
  EXPECT_EQ(name_at(table, 0x160), "outer");
  EXPECT_EQ(name_at(table, 0x3ff), "bare");
  EXPECT_EQ(name_at(table, 0x401), "-");
}

constexpr std::string_view kKallsyms =
    "ffff0000 T _stext\nffff0000 t start\nffff0100 T read\nffff0200 T _etext\nffff0300 D data\n"
    "ffffa000 t zip\t[lz4]\nfffff000 t poll\t[net]\n";

TEST(KernelSymbols, EndAtTheNextSymbolOrWithTheirModule) {
  const Kallsyms kallsyms{std::string(kKallsyms)};
  const SymbolTable table =
      KernelFunctions(kallsyms, 0)
          .table_for(std::to_array<uint64_t>(
              {0xffff0010, 0xffff01ff, 0xffff0210, 0xffff0310, 0xffffa010, 0xffffe000}));
  EXPECT_EQ(name_at(table, 0xffff0010), "start");
  EXPECT_EQ(name_at(table, 0xffff01ff), "read");
  EXPECT_EQ(name_at(table, 0xffff0210), "-");
  EXPECT_EQ(name_at(table, 0xffff0310), "-");
  EXPECT_EQ(name_at(table, 0xffffa010), "zip");
  EXPECT_EQ(name_at(table, 0xffffe000), "-");
}

TEST(KernelSymbols, FromAnotherBootNameNoModule) {
  const Kallsyms kallsyms{std::string(kKallsyms)};
  const SymbolTable table =
      KernelFunctions(kallsyms, 0x1000)
          .table_for(std::to_array<uint64_t>({0xffff1100, 0xffffa010, 0xffffb010}));
  EXPECT_EQ(name_at(table, 0xffff1100), "read");
  EXPECT_EQ(name_at(table, 0xffffa010), "-");
  EXPECT_EQ(name_at(table, 0xffffb010), "-");
}

TEST(Kallsyms, TakesTheLabelsThatAssemblersMakeUp) {
  EXPECT_EQ(Kallsyms("10 t .L886\0021\t[blk]\n20 t .L0 \t[blk]\n").bad_lines(), 0U);
}

TEST(Kallsyms, ReadsAListAsPeopleSaveIt) {
  const Kallsyms kallsyms(
      "\xef\xbb\xbf"
      "FFFF0100 T read\r\n\r\n  ffffa000  t zip   [lz4] \r\n# cat");
  ASSERT_EQ(kallsyms.symbols().size(), 2U);
  EXPECT_EQ(kallsyms.address_of("read"), 0xffff0100U);
  EXPECT_EQ(kallsyms.symbols()[1].module(), "lz4");
  EXPECT_EQ(kallsyms.bad_lines(), 1U);
}

}  // namespace
}  // namespace tconv
