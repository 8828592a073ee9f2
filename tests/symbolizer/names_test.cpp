#include <gtest/gtest.h>

#include "names/display_name.h"

namespace tconv {
namespace {

std::string brief(std::string_view symbol) { return display_name(symbol, NameStyle::brief); }

// The full forms are c++filt's, but for its space between closing angle brackets.
TEST(DisplayName, HasFourStyles) {
  const std::string_view symbol = "_ZNSt6vectorIiSaIiEE9push_backERKi";
  EXPECT_EQ(brief(symbol), "std::vector::push_back");
  EXPECT_EQ(display_name(symbol, NameStyle::templates),
            "std::vector<int, std::allocator<int>>::push_back");
  EXPECT_EQ(display_name(symbol, NameStyle::full),
            "std::vector<int, std::allocator<int>>::push_back(int const&)");
  EXPECT_EQ(display_name(symbol, NameStyle::raw), symbol);
}

TEST(DisplayName, KeepsWhatIsPartOfTheName) {
  EXPECT_EQ(brief("_ZN12_GLOBAL__N_11AclEi"), "(anonymous namespace)::A::operator()");
  EXPECT_EQ(brief("_ZlsIiEvR1AT_"), "operator<<");
  EXPECT_EQ(brief("_ZZ4workiENKUlvE0_clEv"), "work::{lambda#2}::operator()");
  EXPECT_EQ(brief("_ZNSoD1Ev"), "std::basic_ostream::~basic_ostream");
  EXPECT_EQ(brief("_Z4nameB5cxx11v"), "name");
}

TEST(DisplayName, DropsVersionsAndCloneSuffixes) {
  EXPECT_EQ(brief("parse.isra.0.cold"), "parse");
  EXPECT_EQ(brief("_Z4worki.constprop.0"), "work");
  EXPECT_EQ(brief("memcpy@@GLIBC_2.14"), "memcpy");
  EXPECT_EQ(brief("_Znwm@plt"), "operator new@plt");
}

TEST(DisplayName, LeavesOtherNamesAlone) {
  for (const char* name :
       {"main.(*Server).Run.func1", "main.part", "main.init.0", "_Znot mangled"}) {
    EXPECT_EQ(brief(name), name);
  }
}

TEST(TemplateArguments, AreToldFromOperators) {
  EXPECT_EQ(without_template_arguments("map<int, pair<a, b> >::operator<<"), "map::operator<<");
  EXPECT_EQ(without_template_arguments("operator< <int>"), "operator<");
  EXPECT_EQ(without_template_arguments("ptr<T>::operator->"), "ptr::operator->");
  EXPECT_EQ(without_template_arguments("each<main()::<lambda(int)> >"), "each");
  EXPECT_EQ(without_template_arguments("odd<"), "odd<");
}

}  // namespace
}  // namespace tconv
