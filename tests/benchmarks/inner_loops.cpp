// The loops that a conversion's time goes into, each on input that is built here.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <random>

#include "kallsyms/kallsyms.h"
#include "perf/ordered_records.h"

#include "support/convert.h"
#include "support/perf_builder.h"
#include "support/scratch.h"

namespace tconv::test {
namespace {

constexpr uint64_t kSamples = 200'000;

// Two CPUs' samples, in rounds. `variety` is the number of addresses that each frame may have.
std::string recorded_chains(int64_t variety) {
  constexpr uint64_t kRound = 2000;
  std::mt19937_64 random(1);
  PerfBuilder capture;
  capture.map({.start = 0x1000, .size = 0x100000, .path = "/app"});
  for (uint64_t index = 0; index < kSamples; ++index) {
    const uint64_t place = index % kRound;
    SampleSpec sample{.time = 1 + index - place + place * 2 % kRound + place * 2 / kRound};
    for (uint64_t depth = 0; depth < 12; ++depth) {
      sample.chain.push_back(0x1000 * (depth + 1) +
                             4 * (random() % static_cast<uint64_t>(variety)));
    }
    sample.ip = sample.chain.front();
    capture.sample(sample);
    if (place == kRound - 1) capture.round();
  }
  return capture.file();
}

template <class Body>
void repeat(benchmark::State& state, uint64_t items, const Body& body) {
  while (state.KeepRunning()) body();
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(items));
}

void load(benchmark::State& state, uint64_t items, const InputSource& input,
          const LoadOptions& options) {
  ThreadPool pool(1);
  repeat(state, items, [&] { benchmark::DoNotOptimize(load_profile({&input, 1}, options, pool)); });
}

void order_records(benchmark::State& state) {
  const perf::PerfFile file(input_of(recorded_chains(2)));
  const perf::AttrTable attrs(file.metadata.attrs);
  repeat(state, kSamples, [&] {
    for (perf::OrderedRecords reader(file, attrs); const perf::Record* record = reader.next();) {
      benchmark::DoNotOptimize(record);
    }
  });
}

void intern_chains(benchmark::State& state) {
  load(state, kSamples, input_of(recorded_chains(state.range())), {});
}

void unwind_demo(benchmark::State& state) {
  LoadOptions options;
  options.search.sysroots = {TCONV_SAMPLES "/demo/sysroot"};
  options.naming.inline_frames = state.range() != 0;
  load(state, 1, open_input(TCONV_SAMPLES "/demo/perf.data"), options);
}

// Each process forks from the one before, and maps a file of its own.
void fork_and_map(benchmark::State& state) {
  PerfBuilder capture;
  const auto count = static_cast<int32_t>(state.range());
  for (int32_t pid = 2; pid < count + 2; ++pid) {
    const auto time = static_cast<uint64_t>(pid);
    capture.fork(pid, pid, pid - 1, pid - 1, time);
    capture.map({.pid = pid,
                 .time = time,
                 .start = 0x1000 * (time % 256),
                 .path = fmt::format("/{}", pid)});
    if (pid % 10'000 == 0) capture.sample({.pid = pid, .tid = pid, .time = time, .ip = 0x1000});
  }
  load(state, static_cast<uint64_t>(count), input_of(capture.file()), {});
}

void parse_kallsyms(benchmark::State& state) {
  constexpr uint64_t kLines = 114'000;
  std::mt19937_64 random(1);
  std::string text;
  for (uint64_t line = 0; line < kLines; ++line) {
    text += fmt::format("{:x} t {}\n", 0xffffffff81000000 + 160 * line,
                        std::string(8 + random() % 30, 'f'));
  }
  repeat(state, kLines, [&] { benchmark::DoNotOptimize(Kallsyms(text)); });
}

void write_as(benchmark::State& state, const char* path) {
  LoadOptions options;
  options.reading.keeps_timeline = true;
  const LoadedProfile loaded = load_bytes(recorded_chains(3), options);
  repeat(state, kSamples, [&] { benchmark::DoNotOptimize(written(loaded.profile, path)); });
}

BENCHMARK(order_records);
BENCHMARK(intern_chains)->ArgName("variety")->Arg(2)->Arg(1000);
BENCHMARK(unwind_demo)->ArgName("dwarf")->Arg(0)->Arg(1);
BENCHMARK(fork_and_map)->Arg(25'000)->Arg(100'000)->Arg(400'000);
BENCHMARK(parse_kallsyms);
BENCHMARK_CAPTURE(write_as, pprof, "a.pb");
BENCHMARK_CAPTURE(write_as, pprof_gzipped, "a.pb.gz");
BENCHMARK_CAPTURE(write_as, firefox, "a.json");
BENCHMARK_CAPTURE(write_as, folded, "a.folded");

}  // namespace
}  // namespace tconv::test
