#include "locate/debuginfod_client.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/error.h"

namespace tconv {
namespace {

constexpr const char* kLibraryName = "libdebuginfod.so.1";

template <class Function>
Function* function_of(void* library, const char* name) {
  void* address = ::dlsym(library, name);
  if (address == nullptr) throw Error(kLibraryName, std::string("has no function ") + name);
  return reinterpret_cast<Function*>(address);
}

}  // namespace

DebuginfodClient::DebuginfodClient(const std::vector<std::string>& urls)
    : library_(::dlopen(kLibraryName, RTLD_NOW)) {
  if (library_ == nullptr) {
    throw Error(kLibraryName, "is needed for --debuginfod; install it (Debian: libdebuginfod1)");
  }
  for (const std::string& url : urls) urls_ += (urls_.empty() ? "" : " ") + url;
  ::setenv(DEBUGINFOD_URLS_ENV_VAR, urls_.c_str(), 1);
}

DebuginfodClient::Result DebuginfodClient::fetch(const BuildId& id, Part part) const {
  auto* find = function_of<decltype(debuginfod_find_debuginfo)>(
      library_, part == Part::binary ? "debuginfod_find_executable" : "debuginfod_find_debuginfo");
  debuginfod_client* client =
      function_of<decltype(debuginfod_begin)>(library_, "debuginfod_begin")();
  if (client == nullptr) return {"", "the client could not start"};
  char* path = nullptr;
  // A length of zero says that the id is text.
  const int status =
      find(client, reinterpret_cast<const unsigned char*>(id.hex().c_str()), 0, &path);
  function_of<decltype(debuginfod_end)>(library_, "debuginfod_end")(client);
  if (status < 0) return {"", status == -ENOENT ? "" : std::generic_category().message(-status)};
  ::close(status);
  Result result{path, ""};
  std::free(path);
  return result;
}

}  // namespace tconv
