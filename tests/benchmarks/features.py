"""Times each input, output and command once, and prints the table of docs/performance.md.

Usage: features.py TCONV FOLDER [ROUNDS [PATTERN]]. FOLDER has the recordings of scripts/bench. PATTERN chooses rows.
"""
import os
import re
import shlex
import statistics
import subprocess
import sys
from pathlib import Path

os.environ["TCONV"] = str(Path(sys.argv[1]).resolve())
import feature_inputs as inputs  # noqa: E402
from feature_inputs import FOR_FIRMWARE, SAMPLES, TCONV, converted, made, preloaded  # noqa: E402

ROUNDS, PATTERN = int([*sys.argv, 3][3]), "".join(sys.argv[4:])


def of_firmware(make):
    return lambda: make() + FOR_FIRMWARE


# Each is converted to pprof.
INPUTS = {
    "`perf.data`: `fp`": lambda: "fp.data",
    "`perf.data`: `build`": lambda: "build.data",
    "`perf.data`: `dwarf`": lambda: "dwarf.data",
    "`perf.data`: `python`": lambda: "python.data",
    "`fp`, packed by zstd": lambda: made("fp.data.zst", "zstd fp.data -o @OUT"),
    "`perf record -z`": lambda: made("packed.data", "perf record -q -N -z -g -e cpu-clock -F 25000 -o @OUT ./mix-fp 5"),
    "1,000 small captures": inputs.fleet,
    "A perf ring": lambda: "{0}/armv7-forward-drained.ring.xz --attr {0}/armv7-forward-drained.attr".format(
        SAMPLES / "rings"),
    "`fp` as `perf script` text": inputs.script_text,
    "`fp` as a gdb log": inputs.gdb_log,
    "`fp` as folded stacks": lambda: converted("fp.folded"),
    "`fp` as pprof": lambda: converted("fp.pb.gz"),
    "`fp` as pprof with times": lambda: converted("timed.pb.gz", "--labels time"),
    "`fp` as a raw profile": lambda: converted("raw.pb.gz", "--no-symbols"),
    "`fp` as Firefox's JSON": inputs.gecko_json,
    "`fp` as processed JSON": lambda: converted("fp.json"),
    "Firefox's ring": lambda: f"{SAMPLES}/gecko/busy.chunks.zst",
    "jemalloc's heap profile": lambda: preloaded(
        "jemalloc.heap", "libjemalloc.so.2", "MALLOC_CONF=prof:true,prof_accum:true,prof_final:true", "jeprof.*.heap"),
    "gperftools' CPU profile": lambda: preloaded("cpu.prof", "libprofiler.so.0", "CPUPROFILE=@OUT"),
    "`gmon.out`": inputs.gmon,
    "A core file": inputs.core,
    "ESP32 panics in a log": inputs.panic_log,
    "A firmware ring": of_firmware(inputs.ring_dump),
    "The same, from `xxd`": of_firmware(lambda: made("ring.xxd", f"xxd {inputs.ring_dump()} @OUT")),
    "The same, as Intel HEX": of_firmware(
        lambda: made("ring.hex", f"objcopy -I binary -O ihex {inputs.ring_dump()} @OUT")),
    "A UART stream": of_firmware(inputs.uart_stream),
    "SWO": of_firmware(inputs.swo),
    "SWO in TPIU frames": of_firmware(inputs.swo_in_tpiu),
    "SWO in ORBFLOW frames": of_firmware(inputs.orbflow),
    "SWO as CSV": of_firmware(inputs.swo_csv),
    "A list of addresses": of_firmware(inputs.address_list),
    "Zephyr's perf log": of_firmware(inputs.zephyr_log),
    "The QEMU plugin's trace": inputs.qemu_stream,
    "QEMU's log": inputs.qemu_log,
    "Tarmac": inputs.tarmac,
    "CoreSight": inputs.coresight,
}
# Each has its input, and its other arguments.
OTHERS = {
    **{f"`fp` to `{ending}`": (lambda: "fp.data", f"-o out{ending}")
       for ending in (".json.gz", ".pftrace", ".folded", ".html", ".svg", ".callgrind", ".llvmprof", ".afdo")},
    "The firmware ring to `.ld`": (of_firmware(inputs.ring_dump), "--budget 1K -o out.ld"),
    **{f"`{command}` of `fp`": (lambda: "fp.data", f"{command} {more}")
       for command, more in (("report", ""), ("report --by time", ""), ("annotate", ""), ("info", ""),
                             ("diff", "--to earlier-fp.data"), ("bundle", "-o bundle"))},
    "`sched` of `perf sched record`": (inputs.perf_sched, "sched"),
    "`sched` of SystemView": (inputs.systemview, "sched"),
    "`sched` of Zephyr's CTF": (inputs.ctf, "sched"),
    "SystemView to `.pftrace`": (inputs.systemview, "-o out.pftrace"),
    "`symbolize` of a log": (of_firmware(inputs.address_list), "symbolize"),
}


def megabytes_of(argument):
    paths = Path(argument[1:]).read_text().split() if argument.startswith("@") else [argument]
    files = [file for path in map(Path, paths) for file in (path.iterdir() if path.is_dir() else [path])]
    return sum(file.stat().st_size for file in files) / 1e6


def print_row(name, arguments, command):
    """With the median processor time, and that run's peak memory."""
    runs = []
    for _ in range(ROUNDS):
        inputs.shell("rm -rf bundle")
        child = subprocess.Popen(["/usr/bin/time", "-f", "%M", "-o", "peak", *command], stdout=subprocess.DEVNULL,
                                 stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"failed: {shlex.join(map(str, command))}")
        runs.append((usage.ru_utime + usage.ru_stime, int(Path("peak").read_text()) / 1024))
    seconds, peak = statistics.median_low(runs)
    print(f"| {name} | {megabytes_of(arguments[0]):.1f} | {1000 * seconds:,.0f} | {peak:,.0f} |", flush=True)


def rows():
    for name, make in INPUTS.items():
        yield name, make, lambda arguments: [TCONV, *arguments, "-o", "out.pb.gz"]
    for name, (make, words) in OTHERS.items():
        first, *rest = words.split()
        yield name, make, lambda arguments: [TCONV, *(
            [*arguments, first, *rest] if first.startswith("-") else [first, *arguments, *rest])]
    yield "`tconv-fleet` of the small captures", inputs.fleet, lambda arguments: [
        f"{TCONV}-fleet", *arguments, "--workers", "1", "-o", "out.pb.gz"]
    yield "Python: `load(fp).samples`", lambda: "fp.data", lambda arguments: [
        "env", f"PYTHONPATH={TCONV.parent}/python", "/usr/bin/python3", "-Bc",
        f"import tconv; tconv.load({arguments[0]!r}).samples"]


os.chdir(sys.argv[2])
print("| Input, output or command | Input, MB | Processor time, ms | Peak memory, MB |\n|---|---:|---:|---:|")
for name, make, command_for in rows():
    if re.search(PATTERN, name):
        arguments = make().split()
        command = command_for(arguments)
        subprocess.run(command, capture_output=True)  # It fills the page cache and tconv's own.
        print_row(name, arguments, command)
