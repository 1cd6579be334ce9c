/* Preloaded, this stands in for the kernel's side of UIO under a program that is left unchanged.
 *
 * The node is a terminal, whose other end machine.c holds. The folder UIO_STAND_IN has the node's
 * part of sysfs, the reserved memory and the machine's socket. The registers' map is inaccessible,
 * so that each load or store traps, goes to the RTL, and is stepped over. That is for x86-64. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "access.h"

#define PAGE 4096u
#define SYSFS "/sys/dev/char/"
#define FAULT_IS_WRITE 2
#define SINGLE_STEP 0x100
#define MOST_MAPS 16

static struct {
  uint8_t *start;
  size_t bytes;
} maps[MOST_MAPS];
static size_t map_count;
static volatile uint32_t *word; /* The one that the present step reaches. */
static bus_access pending;

static const char *in_folder(const char *name) {
  static char path[512];
  snprintf(path, sizeof path, "%s/%s", getenv("UIO_STAND_IN"), name);
  return path;
}

static uint32_t ask_machine(void) {
  static int line;
  static pid_t owner;
  if (owner != getpid()) {
    /* By way of the folder's descriptor, since a socket's path must be short. */
    struct sockaddr_un to = {.sun_family = AF_UNIX};
    snprintf(to.sun_path, sizeof to.sun_path, "/proc/self/fd/%d/bus", open(in_folder(""), O_PATH));
    line = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    if (connect(line, (struct sockaddr *)&to, sizeof to) != 0) abort();
    owner = getpid();
  }
  uint32_t answer;
  if (write(line, &pending, sizeof pending) < 0 || read(line, &answer, 4) != 4) abort();
  return answer;
}

static void protect(int rights) { mprotect((void *)((uintptr_t)word / PAGE * PAGE), PAGE, rights); }

static void begin_step(int signal, siginfo_t *info, void *context) {
  (void)signal;
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  size_t i = map_count;
  while (i > 0 && (size_t)((uint8_t *)info->si_addr - maps[i - 1].start) >= maps[i - 1].bytes) i--;
  if (i == 0 || (uintptr_t)info->si_addr % 4) abort();
  word = info->si_addr;
  pending.offset = (uint32_t)((uint8_t *)info->si_addr - maps[i - 1].start);
  pending.is_write = registers[REG_ERR] & FAULT_IS_WRITE;
  protect(PROT_READ | PROT_WRITE);
  if (!pending.is_write) *word = ask_machine();
  registers[REG_EFL] |= SINGLE_STEP;
}

static void end_step(int signal, siginfo_t *info, void *context) {
  (void)signal, (void)info;
  pending.value = *word;
  if (pending.is_write) ask_machine();
  protect(PROT_NONE);
  ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~SINGLE_STEP;
}

static void *real_mmap(void *at, size_t bytes, int rights, int flags, int file, off_t offset) {
  return (void *)syscall(SYS_mmap, at, bytes, rights, flags, file, offset);
}

/* As in UIO, the offset counts maps, in pages. */
void *mmap(void *at, size_t bytes, int rights, int flags, int file, off_t offset) {
  struct stat given, node;
  if (fstat(file, &given) || !S_ISCHR(given.st_mode) || stat(in_folder("node"), &node) ||
      given.st_rdev != node.st_rdev) {
    return real_mmap(at, bytes, rights, flags, file, offset);
  }
  if (offset == PAGE) return real_mmap(at, bytes, rights, flags, open(in_folder("ram"), O_RDWR), 0);
  if (offset != 0 || map_count == MOST_MAPS) abort();
  struct sigaction action = {.sa_sigaction = begin_step, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigfillset(&action.sa_mask);
  sigaction(SIGSEGV, &action, NULL);
  action.sa_sigaction = end_step;
  sigaction(SIGTRAP, &action, NULL);
  maps[map_count].bytes = bytes;
  return maps[map_count++].start = real_mmap(at, bytes, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

FILE *fopen(const char *path, const char *mode) {
  FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
  return real(strncmp(path, SYSFS, strlen(SYSFS)) ? path : in_folder(path + strlen(SYSFS)), mode);
}
