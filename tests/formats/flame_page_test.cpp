#include <gmock/gmock.h>

#include "flame/flame_graph.h"

namespace tconv {
namespace {

std::string flame_page_with(const WriteOptions& options) {
  const Profile profile;
  StringSink sink;
  write_flame_html(FlameGraph(profile, options), sink);
  sink.finish();
  return sink.text();
}

TEST(FlamePage, HoldsNoSourceUnlessGivenSome) {
  EXPECT_THAT(flame_page_with({}), testing::HasSubstr(R"("sources":[])"));
}

TEST(FlamePage, HoldsSourceAsTextInValidUtf8) {
  EXPECT_THAT(flame_page_with({.sources = {{"/src/a.c", "</script>\"\xff\n"}}}),
              testing::HasSubstr(R"("sources":[["/src/a.c","\u003c/script>\")"
                                 "\xef\xbf\xbd"
                                 R"(\u000a"]])"));
}

}  // namespace
}  // namespace tconv
