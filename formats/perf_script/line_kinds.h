#pragma once

// What a line is, whatever the layout.

#include "perf_script/lines.h"

namespace tconv::perf_script {

// Whether it starts as perf starts each frame of a chain: with a tab, and an address in 16 columns.
bool is_surely_frame(std::string_view line);

// Also with other indentation, or none. A thread called "dd" or "C2 CompilerThre" can pass for one.
bool may_be_frame(std::string_view line);

// As --header prints them. Not the head of a thread called "# 1".
bool is_comment(std::string_view line, const Lines& following);

// What --show-mmap-events and the like print, from "PERF_RECORD_" on. Empty for any other line.
std::string_view record_in(std::string_view line);

// What `srccode`, `brstackinsn`, `bpf-output`, long records and simpleperf's tracing data add.
bool is_remark(std::string_view line);

}  // namespace tconv::perf_script
