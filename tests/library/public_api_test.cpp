#include <gmock/gmock.h>
#include <tconv/tconv.h>

#include "base/file.h"
#include "support/scratch.h"

namespace tconv::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr const char* kDemo = TCONV_SAMPLES "/demo/perf.data";
constexpr const char* kDemoRoot = TCONV_SAMPLES "/demo/sysroot";

TEST(PublicApi, ShowsEveryFieldOfASample) {
  const ScratchDirectory scratch;
  const ProfileView profile({scratch.write("script",
                                           "app 7/8 1.0: 250 cycles:\n"
                                           "\tffffffff81000010 read ([kernel.kallsyms])\n"
                                           "\t20 inner (inlined)\n"
                                           "\t20 outer (/bin/app)\n"
                                           "\t30 [unknown] (/lib/c.so)\n")});
  ASSERT_EQ(profile.size(), 1);
  EXPECT_THAT(profile.at(0),
              FieldsAre(ElementsAre(FieldsAre("read", "", 0, "[kernel.kallsyms]", false, true),
                                    FieldsAre("inner", "", 0, "/bin/app", true, false),
                                    FieldsAre("outer", "", 0, "/bin/app", false, false),
                                    FieldsAre("", "", 0, "/lib/c.so", false, false)),
                        "cycles", ":7", "app", 7, 8, 1, 250));
  EXPECT_THROW(profile.at(1), std::out_of_range);
}

TEST(PublicApi, KeepsEverySampleAndGivesLines) {
  const ProfileView profile({kDemo}, {.sysroots = {kDemoRoot}});
  uint64_t samples = 0;
  for (size_t index = 0; index < profile.size(); ++index) {
    const StackSamples entry = profile.at(index);
    samples += entry.count;
    for (const StackFrame& frame : entry.frames) {
      if (frame.function != "main") continue;
      EXPECT_THAT(frame.file, testing::EndsWith("waves.cpp"));
      EXPECT_THAT(frame.line, testing::AllOf(testing::Ge(29), testing::Le(37)));
    }
  }
  EXPECT_EQ(samples, 809);  // From `perf report --stats`.
  EXPECT_THAT(profile.warnings(), IsEmpty());
}

TEST(PublicApi, WarnsOfSkippedInputsAndMissingFiles) {
  const ScratchDirectory scratch;
  EXPECT_THAT(ProfileView({scratch / "absent", kDemo}, {.sysroots = {scratch.path()}}).warnings(),
              ElementsAre(HasSubstr("absent"), HasSubstr("/opt/demo/waves: was not found")));
}

TEST(PublicApi, ConvertsByTheOutputsName) {
  const ScratchDirectory scratch;
  EXPECT_THAT(convert({scratch.write("a", "t;f 1\n"), scratch.write("b", "t;f 2\n")},
                      {scratch / "sum.folded", scratch / "sum.json"}),
              IsEmpty());
  EXPECT_EQ(read_file(scratch / "sum.folded"), "t;f 3\n");
  EXPECT_THAT(read_file(scratch / "sum.json"), HasSubstr("\"preprocessedProfileVersion\":60"));
}

TEST(PublicApi, FailsByNameAndLeavesFilesWhole) {
  const ScratchDirectory scratch;
  const std::string older = scratch.write("older.folded", "t;f 1\n");
  EXPECT_THAT([&] { convert({scratch / "absent"}, {older}); },
              ThrowsMessage<Failure>(HasSubstr("absent")));
  EXPECT_THAT([&] { convert({older}, {older}); },
              ThrowsMessage<Failure>(HasSubstr("is an input too")));
  EXPECT_THAT([&] { convert({older}, {scratch / "a.doc"}); },
              ThrowsMessage<Failure>(HasSubstr("a.doc")));
  EXPECT_THROW(convert({}, {older}), Failure);
  EXPECT_THROW(convert({older}, {}), Failure);
  EXPECT_EQ(read_file(older), "t;f 1\n");
  EXPECT_EQ(scratch.entry_count(), 1);
}

}  // namespace
}  // namespace tconv::test
