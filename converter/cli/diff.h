#pragma once

#include "base/sink.h"
#include "cli/command_line.h"

namespace tconv::cli {

// What `tconv diff` has found.
struct DiffResult {
  const Comparison& comparison;
  Event event;  // The one that was compared, as it is shown.
  std::vector<Gate::Failure> failures;
};

void write_diff_text(const DiffResult& result, const CommandLine& line, Sink& sink);
void write_diff_markdown(const DiffResult& result, const CommandLine& line, Sink& sink);
void write_diff_json(const DiffResult& result, const CommandLine& line, Sink& sink);

std::string describe(const Gate::Failure& failure, const Gate& gate);

}  // namespace tconv::cli
