/* A flight recorder for Linux devices that have no perf tool. It samples a command or a process on
 * all CPUs into rings that overwrite themselves, and dumps them for tconv.
 *
 *   aarch64-linux-gnu-gcc -O2 -static flight_recorder.c -o flight_recorder
 *
 * docs/perf-rings.md says how to use it.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The registers that unwinding needs, as Linux numbers them. */
#if defined(__x86_64__)
#define REGISTER_MASK 0xff01ffULL
#elif defined(__i386__)
#define REGISTER_MASK 0x1ffULL
#elif defined(__aarch64__)
#define REGISTER_MASK 0x1ffffffffULL
/* With the link register, tconv mends frameless leaves. */
#define CHAIN_REGISTER_MASK (1ULL << 30)
#elif defined(__arm__)
#define REGISTER_MASK 0xffffULL
#elif defined(__riscv)
#define REGISTER_MASK 0xffffffffULL
#elif defined(__mips__)
#define REGISTER_MASK 0xf3ffffffULL
#elif defined(__powerpc64__)
#define REGISTER_MASK 0x11ffffffffULL
#elif defined(__s390x__)
#define REGISTER_MASK 0x20000ffffULL
#else
#define REGISTER_MASK 0
#endif
#ifndef CHAIN_REGISTER_MASK
#define CHAIN_REGISTER_MASK 0
#endif

static const char usage[] =
    "usage: flight_recorder [-o NAME] [-F HZ] [-m PAGES] [-s BYTES] (-p PID | COMMAND...)\n"
    "  -o  what the dumps are called (flight)\n"
    "  -F  samples a second (999)\n"
    "  -m  pages of samples for each CPU, a power of two (64)\n"
    "  -s  copy this much stack with each sample, instead of following frame pointers\n"
    "It dumps on SIGUSR1 and goes on; and on SIGINT, on SIGTERM or when the target ends.\n";

/* Samples would soon overwrite the records of mappings and names, so those have rings of their own.
 */
enum { SAMPLES, TASKS, RING_KINDS };
enum { TASK_PAGES = 16, LARGEST_MAPS = 4 << 20 };

struct Ring {
  int descriptor;
  void* memory; /* Null if its CPU is offline. */
};

static struct {
  const char* name;
  pid_t target;
  int is_child;
  struct perf_event_attr attrs[RING_KINDS];
  size_t sizes[RING_KINDS];
  int cpus;
  struct Ring (*rings)[RING_KINDS];
  char maps[LARGEST_MAPS];
  size_t maps_size;
} recorder = {.name = "flight"};

static unsigned long number(const char* text) {
  char* end = NULL;
  const unsigned long value = strtoul(text, &end, 10);
  if (*end != '\0' || value == 0 || value > INT_MAX) errx(2, "not a positive number: %s", text);
  return value;
}

static void describe_events(unsigned long rate, unsigned long pages, unsigned long stack) {
  if ((pages & (pages - 1)) != 0) errx(2, "-m takes a power of two");
  if (stack > 65528 || (stack != 0 && REGISTER_MASK == 0))
    errx(2, "cannot copy that much stack here");
  struct perf_event_attr attr = {
      .type = PERF_TYPE_SOFTWARE,
      .size = sizeof attr,
      .config = PERF_COUNT_SW_CPU_CLOCK,
      .sample_period = 1000000000 / rate,
      .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
                     PERF_SAMPLE_CALLCHAIN,
      .sample_regs_user = stack != 0 ? REGISTER_MASK : CHAIN_REGISTER_MASK,
      .sample_stack_user = (uint32_t)((stack + 7) & ~7UL),
      .exclude_callchain_user = stack != 0,
      .disabled = recorder.is_child != 0,
      .enable_on_exec = recorder.is_child != 0,
      .inherit = 1,
      .sample_id_all = 1,
      .write_backward = 1,
  };
  if (attr.sample_regs_user != 0) attr.sample_type |= PERF_SAMPLE_REGS_USER;
  if (stack != 0) attr.sample_type |= PERF_SAMPLE_STACK_USER;
  recorder.attrs[SAMPLES] = attr;
  attr.config = PERF_COUNT_SW_DUMMY;
  attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
  recorder.attrs[TASKS] = attr;
  recorder.sizes[SAMPLES] = (1 + pages) * (size_t)getpagesize();
  recorder.sizes[TASKS] = (1 + TASK_PAGES) * (size_t)getpagesize();
}

static void open_event(pid_t thread, int cpu, int kind) {
  struct perf_event_attr* attr = &recorder.attrs[kind];
  int descriptor = (int)syscall(SYS_perf_event_open, attr, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
  if (descriptor < 0 && errno == EACCES && !attr->exclude_kernel) {
    attr->exclude_kernel = attr->exclude_hv = 1; /* Most users may sample only their own code. */
    descriptor = (int)syscall(SYS_perf_event_open, attr, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
  }
  if (descriptor < 0 && (errno == ENODEV || errno == ESRCH))
    return; /* Offline, or has just ended. */
  if (descriptor < 0) err(1, "perf_event_open (see /proc/sys/kernel/perf_event_paranoid)");
  struct Ring* ring = &recorder.rings[cpu][kind];
  if (ring->memory != NULL) {
    if (ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor) != 0)
      err(1, "sharing a ring");
    return;
  }
  /* A read-only mapping is what makes the kernel overwrite. */
  *ring = (struct Ring){descriptor,
                        mmap(NULL, recorder.sizes[kind], PROT_READ, MAP_SHARED, descriptor, 0)};
  if (ring->memory == MAP_FAILED) err(1, "mapping a ring (try a smaller -m)");
}

static void open_events(void) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/task", recorder.target);
  struct dirent** threads = NULL;
  const int count = scandir(path, &threads, NULL, NULL);
  if (count < 0) err(1, "%s", path);
  recorder.cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
  recorder.rings = calloc((size_t)recorder.cpus, sizeof *recorder.rings);
  if (recorder.rings == NULL) err(1, "calloc");
  for (int index = 0; index < count; ++index) {
    const pid_t thread = (pid_t)strtol(threads[index]->d_name, NULL, 10);
    for (int cpu = 0; thread != 0 && cpu < recorder.cpus; ++cpu) {
      for (int kind = 0; kind < RING_KINDS; ++kind) open_event(thread, cpu, kind);
    }
    free(threads[index]);
  }
  free((void*)threads);
}

/* A process that has ended has no maps, so the last ones seen are kept. */
static int read_maps(void) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/maps", recorder.target);
  FILE* file = fopen(path, "re");
  if (file == NULL) return 0;
  const size_t size = fread(recorder.maps, 1, sizeof recorder.maps, file);
  fclose(file);
  if (size > 0) recorder.maps_size = size;
  return size > 0;
}

static void save(const char* ending, const void* data, size_t size) {
  char path[PATH_MAX];
  char partial[PATH_MAX + 8];
  snprintf(path, sizeof path, "%s%s", recorder.name, ending);
  snprintf(partial, sizeof partial, "%s.tmp", path);
  FILE* file = fopen(partial, "we");
  if (file == NULL || fwrite(data, 1, size, file) != size || fclose(file) != 0 ||
      rename(partial, path) != 0) {
    err(1, "%s", path);
  }
}

static void dump(void) {
  for (int cpu = 0; cpu < recorder.cpus; ++cpu) {
    for (int kind = 0; kind < RING_KINDS; ++kind) {
      const struct Ring* ring = &recorder.rings[cpu][kind];
      if (ring->memory == NULL) continue;
      char ending[64];
      snprintf(ending, sizeof ending, ".%s%d.ring", kind == SAMPLES ? "cpu" : "tasks", cpu);
      ioctl(ring->descriptor, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
      save(ending, ring->memory, recorder.sizes[kind]);
      ioctl(ring->descriptor, PERF_EVENT_IOC_PAUSE_OUTPUT, 0);
    }
  }
  if (recorder.maps_size > 0) save(".maps", recorder.maps, recorder.maps_size);
  save(".attr", &recorder.attrs[SAMPLES], sizeof recorder.attrs[SAMPLES]);
  warnx("dumped; convert with: tconv %s.*.ring -o profile.json", recorder.name);
}

/* So that a recording of days does not end in a wrong name. */
static void check_destination(void) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s.probe", recorder.name);
  save(".probe", "", 0);
  unlink(path);
}

/* The child waits at `gate` until the events are open. `started` closes when it execs. */
static void run_command(char** command, const sigset_t* signals) {
  int gate[2];
  int started[2];
  if (pipe2(gate, O_CLOEXEC) != 0 || pipe2(started, O_CLOEXEC) != 0) err(1, "pipe");
  recorder.target = fork();
  if (recorder.target < 0) err(1, "fork");
  char byte = 0;
  if (recorder.target == 0) {
    close(gate[1]);
    if (read(gate[0], &byte, 1) != 1) _exit(1);
    sigprocmask(SIG_UNBLOCK, signals, NULL);
    execvp(command[0], command);
    warn("%s", command[0]);
    _exit(write(started[1], &byte, 1) == 1 ? 127 : 1);
  }
  close(started[1]);
  open_events();
  if (write(gate[1], &byte, 1) != 1) err(1, "starting %s", command[0]);
  if (read(started[0], &byte, 1) != 0) exit(127);
}

/* Returns the exit status. */
static int watch(const sigset_t* signals) {
  const struct timespec pause = {.tv_nsec = 200000000};
  read_maps();
  for (;;) {
    const int signal = sigtimedwait(signals, NULL, &pause);
    const int is_running = read_maps();
    int status = 0;
    const int has_ended =
        recorder.is_child ? waitpid(recorder.target, &status, WNOHANG) != 0 : !is_running;
    if (signal == SIGUSR1 && !has_ended) dump();
    if (!has_ended && signal != SIGINT && signal != SIGTERM) continue;
    dump();
    if (!has_ended && recorder.is_child) kill(recorder.target, signal);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
}

int main(int argc, char** argv) {
  unsigned long rate = 999;
  unsigned long pages = 64;
  unsigned long stack = 0;
  for (int option; (option = getopt(argc, argv, "+o:F:m:s:p:")) != -1;) {
    switch (option) {
      case 'o': recorder.name = optarg; break;
      case 'F': rate = number(optarg); break;
      case 'm': pages = number(optarg); break;
      case 's': stack = number(optarg); break;
      case 'p': recorder.target = (pid_t)number(optarg); break;
      default: fputs(usage, stderr); return 2;
    }
  }
  recorder.is_child = optind < argc;
  if (recorder.is_child == (recorder.target != 0)) {
    fputs(usage, stderr);
    return 2;
  }
  check_destination();
  describe_events(rate, pages, stack);
  sigset_t signals;
  sigemptyset(&signals);
  const int awaited[] = {SIGUSR1, SIGINT, SIGTERM, SIGCHLD};
  for (size_t index = 0; index < sizeof awaited / sizeof *awaited; ++index)
    sigaddset(&signals, awaited[index]);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  if (recorder.is_child) {
    run_command(argv + optind, &signals);
  } else {
    open_events();
  }
  return watch(&signals);
}
