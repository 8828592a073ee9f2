#pragma once

#include <span>

#include "base/sink.h"
#include "base/thread_pool.h"
#include "flame/flame_graph.h"
#include "profile/profile.h"
#include "profile/write_options.h"

namespace tconv {

struct OutputFormat {
  std::string_view name;
  std::span<const std::string_view> endings;
  void (*write)(const Profile&, const WriteOptions&, Sink&, ThreadPool&);
  void (*write_comparison)(const FlameGraph&, Sink&) = nullptr;
  bool needs_timeline = false;
  bool shows_every_event = false;
  // Not empty if the format is gzipped unless its file has this ending.
  std::string_view plain_ending = {};
};

std::span<const OutputFormat> output_formats();

// Null if there is none. Letter case does not matter.
const OutputFormat* format_named(std::string_view name);
const OutputFormat* format_of_path(std::string_view path);

// One profile to write.
struct OutputSpec {
  std::string path;
  const OutputFormat* format = nullptr;

  bool is_gzipped() const;
};

// Writes and finishes `destination`.
void write_output(const Profile& profile, const OutputSpec& spec, const WriteOptions& options,
                  Sink& destination, ThreadPool& pool);

// Likewise. The format must have a way to.
void write_output(const FlameGraph& comparison, const OutputSpec& spec, Sink& destination,
                  ThreadPool& pool);

}  // namespace tconv
