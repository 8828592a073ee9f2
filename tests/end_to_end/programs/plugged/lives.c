/* Runs the rounds, then does what its first argument says, and if it lives runs them again. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../logged/calls.h"

/* Only its first three instructions begin. */
void load_badly(void);
__asm__(
    ".type load_badly, %function\n load_badly: nop\n mov x0, 0\n ldr x0, [x0]\n nop\n nop\n ret\n"
    ".size load_badly, . - load_badly");

static _Thread_local sigjmp_buf place;
static void on_fault(int signal) { siglongjmp(place, 1); }

static void* fault_often(void* start_line) {
  if (start_line) pthread_barrier_wait(start_line);
  for (volatile int round = 0; round < ROUNDS; ++round) {
    if (!sigsetjmp(place, 1)) load_badly();
  }
  return NULL;
}

/* Gives the address where it was loaded. */
static void* call_library(const char* path, const char* name) {
  void* library = dlopen(path, RTLD_NOW);
  void (*function)(void) = dlsym(library, name);
  function();
  Dl_info place;
  dladdr(function, &place);
  dlclose(library);
  return place.dli_fbase;
}

int main(int count, char** words) {
  all_rounds();
  if (!strcmp(words[1], "fork")) {
    if (fork() == 0) all_rounds(), _exit(0);
    while (wait(NULL) > 0) {
    }
  } else if (!strcmp(words[1], "exec")) {
    execl(words[2], words[2], NULL);
  } else if (!strcmp(words[1], "kill")) {
    raise(SIGKILL);
  } else if (!strcmp(words[1], "crash")) {
    load_badly();
  } else if (!strcmp(words[1], "fault")) {
    signal(SIGSEGV, on_fault);
    fault_often(NULL);
    pthread_t thread;
    pthread_barrier_t start_line; /* Before QEMU 9.0, a fault is missed while a thread starts. */
    pthread_barrier_init(&start_line, NULL, 2);
    pthread_create(&thread, NULL, fault_often, &start_line);
    fault_often(&start_line);
    pthread_join(thread, NULL);
  } else if (!strcmp(words[1], "descriptors")) {
    const int own = open(words[2], O_WRONLY | O_CREAT, 0600);
    for (int other = own + 1; other < 1024; ++other) dup2(own, other);
    for (int more = 0; more < 99; ++more) all_rounds();
  } else if (!strcmp(words[1], "dlopen")) {
    const void* first = call_library(words[2], "in_first");
    if (call_library(words[3], "in_second") != first) abort();
  }
  all_rounds();
  return 0;
}
