#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "base/thread_pool.h"
#include "process/image.h"
#include "profile/profile.h"

namespace tconv {

// The images of all captures, and which of the profile's binaries each became.
class ImageTable {
 public:
  ImageTable(const FileFinder& finder, ThreadPool& pool) : finder_(finder), pool_(pool) {}
  ImageTable(const ImageTable&) = delete;
  ImageTable& operator=(const ImageTable&) = delete;
  ~ImageTable();

  const FileFinder& finder() const { return finder_; }
  RecordingMachine& add_machine() { return machines_.emplace_back(); }

  // Captures share a file if its build id says that it is the same.
  Image& intern(const ImageKey& key);

  // Makes an image a binary of the profile, and starts loading its files in the background.
  void add_to_profile(Image& image, Profile& profile);

  // Helps with that until it is done.
  void finish_preloading();
  const Image& image_of(BinaryId binary) const { return *by_binary_[binary]; }

 private:
  using Identity = std::tuple<std::string, std::string, unsigned, uint64_t, uint64_t,
                              const RecordingMachine*, bool>;

  void preload(std::function<void()> work);
  void preload_files(const Image& image);
  std::optional<ThreadPool::Task> take_preload();

  const FileFinder& finder_;
  ThreadPool& pool_;

  std::deque<RecordingMachine> machines_;
  std::map<Identity, Image> images_;
  std::map<std::string, Image*> by_build_id_;
  Column<Binary, const Image*> by_binary_;
  std::mutex preloads_mutex_;
  std::deque<ThreadPool::Task> preloads_;
};

}  // namespace tconv
