/* The hardware behind kernel.c: the RTL, the reserved memory and the interrupt.
 *
 * Usage: machine TERMINAL_FD RAM_ADDRESS DEFECT, in the stand-in's folder. It runs until its input
 * ends, and then prints the number of interrupts. The interrupt behaves as under uio_pdrv_genirq:
 * a word written to the node unmasks it, and it masks itself and gives the node a count to read. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "access.h"
#include "check.h"
#include "kyanite_regs.h"
#include "kyanite_sim.h"

#define STEP_CYCLES 500
enum { INPUT, TERMINAL, LISTENER, FIRST_CLIENT, MOST_FILES = 64 };

static kyanite_sim *sim;
static const kyanite_transport *top;
static const char *defect;
static bool frozen;

static bool has(const char *name) { return strcmp(defect, name) == 0; }

static uint32_t serve(const bus_access *access) {
  if (has("foreign")) {
    CHECK(!access->is_write);
    return 0x12345678;
  }
  if (frozen) return access->offset == KYANITE_REG_STATUS ? KYANITE_STATUS_BUSY_MASK : 0;
  if (!access->is_write) return top->read(sim, access->offset);
  top->write(sim, access->offset, access->value);
  frozen = has("stopped-clock") && access->offset == KYANITE_REG_COMMAND;
  return 0;
}

/* Time passes only while the core has work of its own. */
static bool runs(void) {
  const uint32_t waits = KYANITE_STATUS_HUNGRY_MASK | KYANITE_STATUS_FULL_MASK;
  const uint32_t status = frozen ? 0 : top->read(sim, KYANITE_REG_STATUS);
  return (status & KYANITE_STATUS_BUSY_MASK) && !(status & waits);
}

static void attach_ram(uint64_t address) {
  const int file = open("ram", O_RDWR);
  const size_t bytes = (size_t)lseek(file, 0, SEEK_END);
  if (!bytes) return;
  kyanite_sim_attach(sim, address, mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0),
                     bytes);
}

int main(int count, char **arguments) {
  CHECK(count == 4);
  defect = arguments[3];
  sim = kyanite_sim_create(KYANITE_REG_COMMAND, 1, NULL);
  top = kyanite_sim_port(sim);
  attach_ram(strtoull(arguments[2], NULL, 0));
  while (runs()) continue;

  const struct sockaddr_un name = {AF_UNIX, "bus"};
  struct pollfd files[MOST_FILES] = {[INPUT] = {STDIN_FILENO, POLLIN, 0},
                                     [TERMINAL] = {atoi(arguments[1]), POLLIN, 0},
                                     [LISTENER] = {socket(AF_UNIX, SOCK_SEQPACKET, 0), POLLIN, 0}};
  CHECK(!bind(files[LISTENER].fd, (const struct sockaddr *)&name, sizeof name));
  CHECK(!listen(files[LISTENER].fd, MOST_FILES) && puts("ready") >= 0 && !fflush(stdout));

  uint32_t interrupts = 0, unmasked = 0;
  for (nfds_t used = FIRST_CLIENT; !files[INPUT].revents;) {
    const bool running = runs();
    if (running) top->wait(sim, STEP_CYCLES);
    if (unmasked && !frozen && !has("cut-interrupt") && top->wait(sim, 0)) {
      unmasked = 0;
      interrupts++;
      CHECK(write(files[TERMINAL].fd, &interrupts, 4) == 4);
    }
    CHECK(poll(files, used, running ? 0 : -1) >= 0);
    if (files[TERMINAL].revents) {
      CHECK(read(files[TERMINAL].fd, &unmasked, 4) == 4 && unmasked == 1);
      if (has("removed")) close(files[TERMINAL].fd), files[TERMINAL].fd = -1, unmasked = 0;
    }
    for (struct pollfd *client = files + FIRST_CLIENT; client < files + used; client++) {
      bus_access access;
      if (!client->revents) continue;
      if (read(client->fd, &access, sizeof access) == sizeof access) {
        const uint32_t answer = serve(&access);
        send(client->fd, &answer, sizeof answer, MSG_NOSIGNAL);
      } else {
        client->fd = -1;
      }
    }
    if (files[LISTENER].revents) {
      CHECK(used < MOST_FILES);
      files[used++] = (struct pollfd){accept(files[LISTENER].fd, NULL, NULL), POLLIN, 0};
    }
    if (kyanite_sim_fault(sim)) return puts(kyanite_sim_fault(sim)), 1;
  }
  printf("%u\n", interrupts);
  return 0;
}
