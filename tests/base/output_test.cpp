#include <gtest/gtest.h>
#include <libdeflate.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <random>

#include "base/error.h"
#include "base/gzip_sink.h"
#include "base/output_file.h"
#include "support/scratch.h"

namespace tconv {
namespace {

using test::ScratchDirectory;

std::string gzip(std::string_view plain, unsigned jobs) {
  ThreadPool pool(jobs);
  StringSink packed;
  GzipSink sink(packed, pool);
  for (size_t at = 0; at < plain.size(); at += 1000) sink.write(plain.substr(at, 1000));
  sink.finish();
  return packed.text();
}

TEST(GzipSink, WritesOneMemberThatDoesNotDependOnJobs) {
  std::mt19937 random(1);
  for (const size_t size : {0U, 1U, 3'000'000U}) {
    std::string plain(size, '\0');
    for (char& each : plain) each = static_cast<char>(random() % 200);
    const std::string packed = gzip(plain, 1);
    EXPECT_EQ(packed, gzip(plain, 4));
    // libdeflate reads a single member, and checks its size and checksum.
    std::string unpacked(size, '\0');
    libdeflate_decompressor* inflater = libdeflate_alloc_decompressor();
    EXPECT_EQ(libdeflate_gzip_decompress(inflater, packed.data(), packed.size(), unpacked.data(),
                                         size, nullptr),
              LIBDEFLATE_SUCCESS);
    libdeflate_free_decompressor(inflater);
    EXPECT_EQ(unpacked, plain);
  }
}

TEST(GzipSink, DoesNotDependOnWhatTheHeapHeld) {
  std::mt19937 random(1);
  std::string piece(3000, '\0');
  for (char& each : piece) each = static_cast<char>(random());
  std::string packed;
  std::thread([&] {
    // Freeing the first, larger block makes malloc reuse the second. As a window, 8 bits are too
    // few.
    for (const size_t count : {2'000'000U, 1'000'000U})
      const std::vector<uint16_t> litter(count, 8);
    packed = gzip(piece + piece + piece, 1);
  }).join();
  EXPECT_LT(packed.size(), 2 * piece.size());
}

TEST(ThreadPool, RunsNestedLoopsWithAnyNumberOfJobs) {
  for (const unsigned jobs : {1U, 2U, 5U}) {
    ThreadPool pool(jobs);
    std::atomic<size_t> sum = 0;
    pool.for_each(20, [&](size_t, unsigned) {
      pool.for_each(10, [&](size_t index, unsigned) { sum += index; });
    });
    EXPECT_EQ(sum, 20U * 45);
  }
}

TEST(ThreadPool, PassesOnWhatWorkThrows) {
  ThreadPool pool(3);
  const auto fail_once = [](size_t index, unsigned) {
    if (index == 50) throw Error("file", "cause");
  };
  EXPECT_THROW(pool.for_each(100, fail_once), Error);
}

TEST(OutputFile, LeavesTheOlderFileUntilCommitted) {
  const ScratchDirectory scratch;
  const std::string path = scratch.write("out", "older");
  {
    OutputFile output(path);
    output.write("newer");
    output.finish();
  }
  EXPECT_EQ(read_file(path), "older");
  EXPECT_EQ(scratch.entry_count(), 1U);
}

TEST(OutputFile, KeepsLinksAndPermissions) {
  const ScratchDirectory scratch;
  const std::string target = scratch.write("target", "older");
  ASSERT_EQ(::chmod(target.c_str(), 0640), 0);
  ASSERT_EQ(::symlink("target", (scratch / "link").c_str()), 0);
  OutputFile output(scratch / "link");
  output.write("newer");
  output.finish();
  output.commit();
  struct stat status{};
  ASSERT_EQ(::stat(target.c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0640U);
  EXPECT_EQ(read_file(target), "newer");
}

TEST(MappedFile, RefusesAFifoWithoutBlocking) {
  const ScratchDirectory scratch;
  ASSERT_EQ(::mkfifo((scratch / "fifo").c_str(), 0600), 0);
  EXPECT_THROW(MappedFile{scratch / "fifo"}, Error);
}

}  // namespace
}  // namespace tconv
