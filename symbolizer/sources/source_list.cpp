#include "sources/source_list.h"

namespace tconv {

NameSources name_sources_of(const BinaryIdentity& binary, const BinaryStore& store) {
#define TCONV_OPEN_SOURCE(NAME) NAME##_names(binary, store),
  NameSources sources = {TCONV_NAME_SOURCES(TCONV_OPEN_SOURCE)};
#undef TCONV_OPEN_SOURCE
  std::erase(sources, nullptr);
  return sources;
}

}  // namespace tconv
