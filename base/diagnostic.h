#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tconv {

// Something that a user should know, as data. diagnostic_text.h puts it into words.
struct Diagnostic {
  enum Code : uint8_t {
    // A capture.
    skipped_input,
    no_samples,
    damaged_compression,
    unfinished,
    cut_short,
    unreadable_bytes,
    damaged_header,
    damaged_samples,
    damaged_records,
    lost_records,
    lost_samples,
    throttled,
    dropped_by_firmware,
    bad_lines,
    missing_parts,
    wrapped_without_maps,
    needs_maps,
    needs_elf,
    no_process_ids,
    too_many_markers,
    newer_profile,
    hardware_trace,
    stray_text,
    deferred_stack_missing,
    filtered_samples,
    cut_line,
    ambiguous_layout,
    bad_frame_pattern,
    no_copies_to_join,

    // Firmware.
    firmware_gap,
    dumps_apart,
    dump_repeated,
    dump_not_halted,
    implausible_elf,
    ambiguous_elf,
    trace_overflows,
    trace_without_clock,
    trace_without_times,
    bytes_before_trace,
    call_counts_unused,
    wide_buckets,
    coarse_histogram,
    full_buckets,
    ambiguous_addresses,
    dump_has_holes,

    // JIT code.
    jit_file_missing,
    jit_file_damaged,
    jit_map_reuses_addresses,
    jitdump_reuses_addresses,
    jit_map_ambiguous,

    // The options.
    nothing_passes_filters,
    no_sleeps,
    no_cgroups,
    not_in_firmware,
    no_times,
    input_without_times,
    no_path_labels,
    no_such_label,
    pattern_matches_nothing,
    left_out_by_frames,
    no_cpu_clock,
    events_left_out,

    // A binary.
    binary_missing,
    binary_mismatched,
    binary_unusable,
    binary_ambiguous,
    binary_replaced,
    binary_came_late,
    code_unplaced,
    debug_file_unplaced,
    vmlinux_unplaced,
    damaged_dwarf,
    split_dwarf_missing,
    shared_dwarf_missing,
    debuginfod_failed,
    kallsyms_hidden,
    kallsyms_other_boot,
    kallsyms_other_kernel,
    kallsyms_bad_lines,
    bundle_of_others,

    // Why a file that was looked at is not used.
    absent,
    unusable,
    other_build_id,
    no_build_id,
    other_checksum,
    other_code,
    other_architecture,
    other_machine,
    other_inode,
    changed_since,
    other_layout,
    other_calls,
    other_capture,
    other_boot,
    other_kernel,
    zero_addresses,

    // Source and code, for annotating.
    source_missing,
    source_mismatched,
    source_ambiguous,
    source_newer,
    source_unchecked,
    sources_embedded,
    no_source_lines,
    no_code,

    // A comparison.
    other_event,
    run_without_samples,
    weights_are_periods,
    named_on_one_side,
    lines_on_one_side,
    gate_matches_nothing,

    // From a profile that a newer release wrote.
    unknown,
  };

  Code code = unknown;
  std::string subject;               // The input or file that it is about, if there is one.
  std::vector<std::string> details;  // Paths, names and the like, in the order that its text takes.
  uint64_t count = 0;                // Of whatever its text counts.
  std::optional<uint64_t> samples;   // Those that it affects, if that is known.

  auto operator<=>(const Diagnostic&) const = default;
};
using Diagnostics = std::vector<Diagnostic>;

}  // namespace tconv
