#include "base/diagnostic_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace tconv {
namespace {

struct Wording {
  Diagnostic::Code code;
  std::string_view name;
  bool is_warning;
  std::string_view text;  // {0} to {2} are the details, and {count} is so many of the noun.
  std::string_view noun = {};
};

constexpr bool kWarning = true;
constexpr bool kNote = false;

using enum Diagnostic::Code;
constexpr auto kWordings = std::to_array<Wording>({
    {skipped_input, "skipped_input", kWarning, "{0}"},
    {no_samples, "no_samples", kWarning,
     "holds no samples; record for longer, or at a higher rate"},
    {damaged_compression, "damaged_compression", kWarning,
     "its compression is cut or damaged; what could be unpacked was read"},
    {unfinished, "unfinished", kWarning,
     "the recorder did not finish it (was it killed?); every whole record was read, but the build "
     "ids at its end are missing"},
    {cut_short, "cut_short", kWarning,
     "is cut short: {count} of records and the build ids after them are missing; every whole "
     "record was read; copy it again for the rest",
     "byte"},
    {unreadable_bytes, "unreadable_bytes", kWarning,
     "{count} of its records are cut or damaged; any samples there are lost", "byte"},
    {damaged_header, "damaged_header", kWarning,
     "{count} of its header cut or damaged; build ids or event names may be missing", "section"},
    {damaged_samples, "damaged_samples", kWarning,
     "skipped {count}: damaged, or of no recorded event", "sample"},
    {damaged_records, "damaged_records", kWarning,
     "skipped {count}; samples, names or mappings may be missing", "damaged record"},
    {lost_records, "lost_records", kWarning,
     "the kernel lost {count} while recording; record with a larger buffer (-m) or a lower rate "
     "(-F)",
     "record"},
    {lost_samples, "lost_samples", kWarning,
     "the kernel lost {count} while recording; record with a larger buffer (-m) or a lower rate "
     "(-F)",
     "sample"},
    {throttled, "throttled", kWarning,
     "the kernel throttled sampling {count}, so some work is under-counted; record with a lower "
     "rate (-F)",
     "time"},
    {dropped_by_firmware, "dropped_by_firmware", kWarning,
     "the firmware dropped {count} since it started: too large for the ring, or made during "
     "another write",
     "record"},
    {bad_lines, "bad_lines", kWarning,
     "skipped {count} that could not be read; samples or frames may be missing", "line"},
    {missing_parts, "missing_parts", kWarning,
     "lacks some of its data.N files, and their samples; give the whole directory"},
    {wrapped_without_maps, "wrapped_without_maps", kWarning,
     "has wrapped, so mappings may be lost; give a copy of /proc/PID/maps with --maps"},
    {needs_maps, "needs_maps", kWarning,
     "has addresses only; give a copy of the process's /proc/PID/maps with --maps"},
    {needs_elf, "needs_elf", kWarning, "has addresses only; give the firmware with --elf"},
    {no_process_ids, "no_process_ids", kWarning,
     "has only thread ids, so --pid misses a process's other threads; use `perf script -F +pid`"},
    {too_many_markers, "too_many_markers", kWarning,
     "has more than the limit of 500,000 markers, so Firefox output lacks the last {count}",
     "marker"},
    {newer_profile, "newer_profile", kWarning,
     "was written by a newer tconv, so it is read as a plain pprof file"},
    {hardware_trace, "hardware_trace", kNote,
     "{count} of hardware trace were skipped; `perf inject --itrace` turns those into samples",
     "byte"},
    {stray_text, "stray_text", kNote, "text follows its records: {0}"},
    {deferred_stack_missing, "deferred_stack_missing", kNote,
     "{count} never got the deferred user part of the stack", "sample"},
    {filtered_samples, "filtered_samples", kNote, "the recording's own filter left out {count}",
     "sample"},
    {cut_line, "cut_line", kWarning,
     "is cut short in its last line, so its last sample is incomplete; copy it again for the rest"},
    {ambiguous_layout, "ambiguous_layout", kWarning, "is ambiguous: {0}; print it again with {1}"},
    {bad_frame_pattern, "bad_frame_pattern", kWarning,
     "its {0} cannot be used ({1}), so no frames are dropped"},
    {no_copies_to_join, "no_copies_to_join", kNote,
     "has no copies of stacks, so --join-stacks does nothing; it works on the capture itself, "
     "recorded with --call-graph dwarf or tconv_ring_stack()"},
    {firmware_gap, "firmware_gap", kWarning,
     "has {count} of {0} in all, where records were lost before they were saved; save the ring "
     "more often, or enlarge it",
     "gap"},
    {dumps_apart, "dumps_apart", kNote,
     "does not overlap an earlier dump of its build, so it counts as another run; if it is the "
     "same, there is a gap before it, and tconv_ring_set_run() lets tconv tell"},
    {dump_repeated, "dump_repeated", kNote, "{count} held nothing that the others lack", "dump"},
    {dump_not_halted, "dump_not_halted", kWarning,
     "{count} of its oldest records were overwritten while it was read, or are damaged; halt the "
     "processor to keep them",
     "byte"},
    {implausible_elf, "implausible_elf", kWarning,
     "{0} does not seem to be the firmware that ran: {1}; give the build that ran with --elf, or "
     "its @ADDRESS"},
    {ambiguous_elf, "ambiguous_elf", kWarning,
     "has no build id, and is named from {0}, though {1} fits too; give only the build that ran"},
    {trace_overflows, "trace_overflows", kWarning,
     "the trace overflowed {count}, so samples are missing; raise the SWO baud rate, or sample "
     "less often",
     "time"},
    {trace_without_clock, "trace_without_clock", kNote,
     "does not tell its clock rate, so each tick of its time stamps is shown as a nanosecond"},
    {trace_without_times, "trace_without_times", kNote,
     "has no time stamps, so it has no timeline and no markers; enable them in ITM_TCR"},
    {bytes_before_trace, "bytes_before_trace", kNote,
     "starts within a packet or frame, so {count} at its start could not be used", "byte"},
    {call_counts_unused, "call_counts_unused", kNote,
     "{count} of calls or basic blocks left out, since those count no time", "record"},
    {wide_buckets, "wide_buckets", kNote,
     "counts samples in buckets of {0} bytes, so some may be shown at the instruction before"},
    {coarse_histogram, "coarse_histogram", kWarning,
     "counts samples in buckets of {0} bytes, each named by its middle, so short functions and "
     "lines may get their neighbours' samples; profile a narrower range of addresses"},
    {full_buckets, "full_buckets", kWarning,
     "{count} reached the 65,535 samples that one can hold, so the hottest code is under-counted; "
     "record for less time",
     "bucket"},
    {ambiguous_addresses, "ambiguous_addresses", kWarning,
     "is ambiguous, and was read as {0}; if that is wrong, write each address in hex with 0x"},
    {dump_has_holes, "dump_has_holes", kWarning,
     "lines are missing from the dump in {count}, first at {0}; save it again", "place"},
    {jit_file_missing, "jit_file_missing", kWarning,
     "{0} was not found, so its code has no names; put it beside the capture, or give --debug-dir"},
    {jit_file_damaged, "jit_file_damaged", kWarning, "skipped {count} of {0}", "damaged record"},
    {jit_map_reuses_addresses, "jit_map_reuses_addresses", kWarning,
     "{0} names some addresses more than once, and the last name stands for all their samples; "
     "record a jitdump with `perf record -k mono`"},
    {jitdump_reuses_addresses, "jitdump_reuses_addresses", kWarning,
     "{0} names some addresses more than once, and the last name stands for all their samples; "
     "record with `perf record -k mono`"},
    {jit_map_ambiguous, "jit_map_ambiguous", kWarning,
     "{0} fits the processes {1} and {2}, which are in different containers, and is used for both; "
     "rename each one's map to its pid on the host"},
    {nothing_passes_filters, "nothing_passes_filters", kWarning,
     "no sample passes the filters; {0}"},
    {no_sleeps, "no_sleeps", kWarning,
     "--off-cpu: no input tells when threads slept; record with --switch-events -e "
     "context-switches/period=1/, and give --off-cpu when making a raw profile"},
    {no_cgroups, "no_cgroups", kWarning,
     "no input tells its samples' cgroups; record with --all-cgroups"},
    {not_in_firmware, "not_in_firmware", kWarning, "firmware does not record {0}"},
    {no_times, "no_times", kWarning, "--labels time: no input tells its samples' times"},
    {input_without_times, "input_without_times", kWarning,
     "has samples without times, which --time leaves out; make a raw profile with --labels time"},
    {no_path_labels, "no_path_labels", kWarning,
     "--labels path: no input's path has a folder named KEY=VALUE"},
    {no_such_label, "no_such_label", kWarning,
     "--group-by: no sample has the label {0}; it could be {1}"},
    {pattern_matches_nothing, "pattern_matches_nothing", kWarning,
     "--{0} {1}: no sampled function, file or binary matches"},
    {left_out_by_frames, "left_out_by_frames", kNote,
     "--focus, --ignore or --hide left out {count}", "sample"},
    {no_cpu_clock, "no_cpu_clock", kWarning,
     "wall-clock time lacks the time on a CPU; record with -e cpu-clock too"},
    {events_left_out, "events_left_out", kWarning,
     "shows only the {count} of {0}; choose another with --event, or write pprof, which keeps all",
     "sample"},
    {binary_missing, "binary_missing", kWarning, "was not found; give it with {0}"},
    {binary_mismatched, "binary_mismatched", kWarning,
     "{0}, so it is not used; give the recorded build with {1}"},
    {binary_unusable, "binary_unusable", kWarning, "{0}, so it is not used"},
    {binary_ambiguous, "binary_ambiguous", kWarning,
     "is used, though {0} is another build that fits too, and the capture has no build id to "
     "choose by; give only the build that ran"},
    {binary_replaced, "binary_replaced", kWarning,
     "was several files during the recording, and only the last gets names; record with "
     "--buildid-mmap"},
    {binary_came_late, "binary_came_late", kWarning,
     "was missing when the stacks were unwound, so those through it may be cut or have a wrong "
     "caller; "
     "convert the capture itself with this file"},
    {code_unplaced, "code_unplaced", kWarning,
     "has its code at other offsets than the file that ran, so only one of its code segments gets "
     "names; give the file that ran"},
    {debug_file_unplaced, "debug_file_unplaced", kWarning,
     "is not used, because it is not known where its code lay; give the binary too"},
    {vmlinux_unplaced, "vmlinux_unplaced", kWarning,
     "is not used, because it is not known where its code lay; give --kallsyms too"},
    {damaged_dwarf, "damaged_dwarf", kWarning,
     "some of its DWARF is damaged, so inline frames and lines may be missing"},
    {split_dwarf_missing, "split_dwarf_missing", kWarning,
     "inline frames are missing for want of {count}, such as {0}; give those, or a .dwp, with "
     "--debug-dir",
     "split DWARF file"},
    {shared_dwarf_missing, "shared_dwarf_missing", kWarning,
     "its shared debug file {0} was not found, so inline frames are missing; give it with "
     "--debug-dir"},
    {debuginfod_failed, "debuginfod_failed", kWarning, "could not be asked for debug files: {0}"},
    {kallsyms_hidden, "kallsyms_hidden", kWarning,
     "every address is zero, so kernel frames have no names; read it as root, or after `sysctl "
     "kernel.kptr_restrict=0`"},
    {kallsyms_other_boot, "kallsyms_other_boot", kWarning,
     "is from another boot ({0} is at {1}, but was at {2}), so modules have no names; copy it "
     "again while recording"},
    {kallsyms_other_kernel, "kallsyms_other_kernel", kWarning,
     "is from another boot ({0} is at {1}, but was at {2}) and perhaps another kernel, so it is "
     "not used; copy it again while recording"},
    {kallsyms_bad_lines, "kallsyms_bad_lines", kWarning,
     "skipped {count} that did not read \"ADDRESS TYPE NAME\"", "line"},
    {bundle_of_others, "bundle_of_others", kWarning,
     "was made for other captures, and this one has no build ids to check its files by; add this "
     "one with `tconv bundle` where it was recorded"},
    {absent, "absent", kNote, ""},
    {unusable, "unusable", kNote, "{0}"},
    {other_build_id, "other_build_id", kNote, "has build id {0}, but {1} was recorded"},
    {no_build_id, "no_build_id", kNote, "has no build id, but {0} was recorded"},
    {other_checksum, "other_checksum", kNote, "has another checksum than the binary's debug link"},
    {other_code, "other_code", kNote,
     "has other code than the file that the raw profile was made with"},
    {other_architecture, "other_architecture", kNote, "is not built for {0}"},
    {other_machine, "other_machine", kNote,
     "is not used: the capture is from another machine, and has no build id to check it by"},
    {other_inode, "other_inode", kNote, "has replaced the file that ran"},
    {changed_since, "changed_since", kNote, "was changed after it ran"},
    {other_layout, "other_layout", kNote, "does not fit the recorded mapping"},
    {other_calls, "other_calls", kNote, "has no calls where the recorded stacks return to"},
    {other_capture, "other_capture", kNote, "was bundled for another capture"},
    {other_boot, "other_boot", kNote, "is from another boot"},
    {other_kernel, "other_kernel", kNote, "is not the recorded kernel's"},
    {zero_addresses, "zero_addresses", kNote, "shows every address as zero"},
    {source_missing, "source_missing", kNote, "was not found; give its folder with --source-dir"},
    {source_mismatched, "source_mismatched", kWarning,
     "is not the {0} that was compiled ({1}), so it is not shown; give that version with "
     "--source-dir"},
    {source_ambiguous, "source_ambiguous", kWarning,
     "could be {0} or {1}, so it is not shown; give a --source-dir that has only one"},
    {source_newer, "source_newer", kWarning, "is newer than {0}, so its lines may have moved"},
    {source_unchecked, "source_unchecked", kNote,
     "may not be the version that was compiled; only a capture with its binary can tell"},
    {sources_embedded, "sources_embedded", kNote, "embedded {count} of the {0} that were sampled",
     "source file"},
    {no_source_lines, "no_source_lines", kNote, "has no lines; {0}"},
    {no_code, "no_code", kNote, "cannot be disassembled: {0}"},
    {other_event, "other_event", kWarning, "measured {0}, which is compared with {1}"},
    {run_without_samples, "run_without_samples", kWarning,
     "is left out, since it has no samples of {0}"},
    {weights_are_periods, "weights_are_periods", kWarning,
     "its weights seem to be periods, so its noise is a guess; compare the captures, or if they "
     "are counts say so with --weight samples"},
    {named_on_one_side, "named_on_one_side", kWarning,
     "has names on one side only, so it is compared as a whole, and its functions are not; give "
     "both builds with {0}"},
    {lines_on_one_side, "lines_on_one_side", kNote,
     "has debug information on one side only, so it is compared without inline frames and lines; "
     "give both builds' with {0}"},
    {gate_matches_nothing, "gate_matches_nothing", kWarning,
     "is given with --gate, but no later run has a sample of it, so it cannot fail"},
    {unknown, "unknown", kWarning, "a newer tconv reported {0}"},
});

constexpr bool words_every_code() {
  for (size_t index = 0; index < kWordings.size(); ++index) {
    if (kWordings[index].code != index) return false;
  }
  return kWordings.back().code == unknown;
}
static_assert(words_every_code());

}  // namespace

bool is_warning(const Diagnostic& diagnostic) { return kWordings[diagnostic.code].is_warning; }

std::string_view name_of(Diagnostic::Code code) { return kWordings[code].name; }

std::optional<Diagnostic::Code> code_named(std::string_view name) {
  const auto* wording = std::ranges::find(kWordings, name, &Wording::name);
  return wording != kWordings.end() ? std::optional(wording->code) : std::nullopt;
}

std::string text_of(const Diagnostic& diagnostic) {
  const Wording& wording = kWordings[diagnostic.code];
  std::vector<std::string> details = diagnostic.details;
  details.resize(3);
  return fmt::format(fmt::runtime(wording.text), details[0], details[1], details[2],
                     fmt::arg("count", count_of(diagnostic.count, wording.noun)));
}

std::string message_of(const Diagnostic& diagnostic) {
  if (diagnostic.subject.empty()) return text_of(diagnostic);
  return fmt::format("{}{}: {}", diagnostic.code == skipped_input ? "skipped " : "",
                     diagnostic.subject, text_of(diagnostic));
}

std::vector<std::string> warnings_in(std::span<const Diagnostic> diagnostics) {
  std::vector<std::string> messages;
  for (const Diagnostic& each : diagnostics) {
    if (is_warning(each)) messages.push_back(message_of(each));
  }
  return messages;
}

}  // namespace tconv
