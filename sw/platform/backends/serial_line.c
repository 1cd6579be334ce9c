#define _GNU_SOURCE
#include "serial_line.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/serial.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

#include "serial_frame.h"

#define BAUD B3000000
#define TIMEOUT_VARIABLE "KYANITE_SERIAL_TIMEOUT"
#define DEFAULT_TIMEOUT_MS 5000u
/* A request is sent again after this much silence, or sooner under a short time-out, */
#define SILENCE_MS 1000u
#define LEAST_TRIES 4u
/* or once a line that has carried something else than its reply is quiet for this long. */
#define SETTLE_MS 30
#define MOST_DAMAGED_REPLIES 16u

#define STATUS_MASK 0xFFu
#define STATUS_REPEATED 0x100u
enum { OK, DAMAGED, WRONG_VERSION, MALFORMED, BUS_ERROR, BUS_TIMEOUT, WAS_RESET, STATUS_COUNT };

static const char *const REFUSALS[STATUS_COUNT] = {
    [MALFORMED] = "the board does not understand a request; load a bitstream of this release",
    [BUS_ERROR] = "the board's bus refused an access; is the right bitstream loaded?",
    [BUS_TIMEOUT] = "nothing answers on the board's bus; is the right bitstream loaded?",
    [WAS_RESET] = "the board was reset during the command"};

/* One request, from its first sending to its reply. */
typedef struct {
  uint8_t request[SERIAL_FRAME_BYTES(SERIAL_MAX_FRAME_WORDS)];
  size_t length, sent;
  unsigned sendings;
  serial_receiver reply;
  int64_t deadline, last_activity;
  bool disturbed;   /* Something has arrived since the last sending. */
  bool heard;       /* Or at all. */
  unsigned damaged; /* Frames, in either direction. */
} exchange;

void serial_line_fail(serial_line *line, const char *format, ...) {
  if (line->fault[0]) return;
  const int used = snprintf(line->fault, sizeof line->fault, "%s: ", line->path);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line->fault + used, sizeof line->fault - (size_t)used, format, arguments);
  va_end(arguments);
}

static void fail_hung_up(serial_line *line) {
  serial_line_fail(line, "the line has hung up; was the board unplugged?");
}

/* As a system call, since the C libraries that conda-forge builds against may have no wrapper. */
void serial_line_random(serial_line *line, uint32_t *words, size_t count) {
  const long length = (long)(count * sizeof *words);
  long given;
  do given = syscall(SYS_getrandom, words, length, 0);
  while (given < 0 && errno == EINTR);
  if (given != length) serial_line_fail(line, "the system's random generator failed");
}

bool serial_line_open(serial_line *line, kyanite_platform *platform, const char *path) {
  *line = (serial_line){.timeout_ms = DEFAULT_TIMEOUT_MS};
  snprintf(line->path, sizeof line->path, "%s", path);
  if (!kyanite_platform_read_timeout(platform, TIMEOUT_VARIABLE, &line->timeout_ms)) return false;
  line->file = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  if (line->file >= 0 && isatty(line->file)) return true;
  if (line->file >= 0 || errno == EISDIR) {
    kyanite_platform_fail(platform, "%s is not a terminal; name the board's, such as /dev/ttyUSB0",
                          line->path);
  } else {
    kyanite_platform_fail_errno(platform, path);
  }
  serial_line_close(line);
  return false;
}

void serial_line_close(serial_line *line) {
  if (line->file >= 0) close(line->file);
}

/* An FTDI bridge otherwise holds each reply back for 16 ms. Other terminals refuse, harmlessly. */
static void ask_for_low_latency(int file) {
  struct serial_struct port;
  if (ioctl(file, TIOCGSERIAL, &port) != 0 || port.flags & (int)ASYNC_LOW_LATENCY) return;
  port.flags |= (int)ASYNC_LOW_LATENCY;
  ioctl(file, TIOCSSERIAL, &port);
}

void serial_line_restart(serial_line *line) {
  line->fault[0] = '\0';
  /* Numbers must differ from those of the line's last user, who may be our parent. */
  serial_line_random(line, &line->sequence, 1);
  struct termios found = {0}, wanted;
  if (tcgetattr(line->file, &found) != 0) {
    fail_hung_up(line);
    return;
  }
  memcpy(&wanted, &found, sizeof wanted);
  cfmakeraw(&wanted);
  wanted.c_iflag &= ~(tcflag_t)(IXOFF | IXANY);
  wanted.c_cflag = (wanted.c_cflag & ~(tcflag_t)(CSTOPB | CRTSCTS)) | CLOCAL | CREAD;
  cfsetspeed(&wanted, BAUD);
  if (memcmp(&wanted, &found, sizeof wanted) != 0 && tcsetattr(line->file, TCSANOW, &wanted) != 0) {
    serial_line_fail(line, "cannot set the line to 3,000,000 baud: %s", strerror(errno));
  }
  ask_for_low_latency(line->file);
}

static bool must_try_later(void) { return errno == EAGAIN || errno == EINTR; }

static void send_some(serial_line *line, exchange *now) {
  const ssize_t count = write(line->file, now->request + now->sent, now->length - now->sent);
  if (count < 0 && !must_try_later()) fail_hung_up(line);
  if (count <= 0) return;
  now->sendings += now->sent == 0;
  now->sent += (size_t)count;
  now->disturbed = false;
  now->last_activity = kyanite_platform_now_ms();
}

/* Whether a frame with a good CRC ends the exchange, well or with a fault. */
static bool judge(serial_line *line, exchange *now, size_t wanted) {
  const uint32_t *words = now->reply.words;
  const size_t given = now->reply.count - SERIAL_REPLY_OVERHEAD;
  const uint32_t flags = words[now->reply.count - 2], status = flags & STATUS_MASK;
  if (words[0] != SERIAL_VERSION || status == WRONG_VERSION) {
    serial_line_fail(line, "the board speaks version %u of the serial protocol, not %u; load a "
                     "bitstream of this release", (unsigned)words[0], SERIAL_VERSION);
  } else if (status == DAMAGED) {
    now->damaged++;
    return false;
  } else if (words[1] != line->sequence) {
    return false;
  } else if (flags & STATUS_REPEATED && now->sendings < 2) {
    serial_line_fail(line, "the board took a request for an earlier one; does another program "
                     "use the line?");
  } else if (status != OK || given != wanted) {
    const bool known = status != OK && status < STATUS_COUNT;
    serial_line_fail(line, "%s", known ? REFUSALS[status] : REFUSALS[MALFORMED]);
  }
  return true;
}

/* Whether the exchange has ended. Only the progress of our own reply puts the deadline off, so that
 * a line that never stops talking times out too. */
static bool receive_some(serial_line *line, exchange *now, size_t wanted) {
  uint8_t bytes[1024];
  const ssize_t count = read(line->file, bytes, sizeof bytes);
  if (count == 0 || (count < 0 && !must_try_later())) fail_hung_up(line);
  if (count <= 0) return false;
  now->disturbed = now->heard = true;
  now->last_activity = kyanite_platform_now_ms();
  bool ended = false;
  for (ssize_t i = 0; i < count && !ended; i++) {
    const serial_event event = serial_receive(&now->reply, bytes[i]);
    now->damaged += event == SERIAL_FRAME_DAMAGED;
    ended = event == SERIAL_FRAME_WHOLE && judge(line, now, wanted);
  }
  explicit_bzero(bytes, sizeof bytes);
  /* With another version word, a frame that ends badly would not count as damaged. */
  const uint32_t *words = now->reply.words;
  if (now->reply.open && now->reply.count >= 2 && words[0] == SERIAL_VERSION &&
      words[1] == line->sequence) {
    now->deadline = now->last_activity + line->timeout_ms;
    now->disturbed = false;
  }
  return ended;
}

static void give_up(serial_line *line, const exchange *now) {
  const double seconds = line->timeout_ms / 1000.0;
  if (now->damaged) {
    serial_line_fail(line, "the line is too noisy: frames keep arriving damaged; check the cable");
  } else if (now->heard) {
    serial_line_fail(line, "what answers is no Kyanite board; is the right bitstream loaded?");
  } else {
    serial_line_fail(line, "no answer within %g s (" TIMEOUT_VARIABLE "); is the board powered, "
                     "and the bitstream loaded?", seconds);
  }
}

static void converse(serial_line *line, exchange *now, size_t wanted) {
  const uint32_t share = 1 + line->timeout_ms / LEAST_TRIES;
  const int64_t silence = share < SILENCE_MS ? share : SILENCE_MS;
  now->last_activity = kyanite_platform_now_ms();
  now->deadline = now->last_activity + line->timeout_ms;
  while (!line->fault[0]) {
    const int64_t time = kyanite_platform_now_ms();
    const bool sending = now->sent < now->length;
    const int64_t patience = now->disturbed ? SETTLE_MS : silence;
    int64_t until = now->last_activity + patience;
    if (sending || until > now->deadline) until = now->deadline;
    struct pollfd watch = {line->file, POLLIN | (sending ? POLLOUT : 0), 0};
    /* Even when late, look once: it may be this process that was held up. */
    if (poll(&watch, 1, until > time ? (int)(until - time) : 0) < 0 && errno == EINTR) continue;
    if (watch.revents & ~POLLOUT && receive_some(line, now, wanted)) return;
    if (watch.revents & (POLLHUP | POLLERR | POLLNVAL) && !(watch.revents & POLLIN)) {
      fail_hung_up(line);
    }
    if (watch.revents & POLLOUT) send_some(line, now);
    if (time >= now->deadline || now->damaged >= MOST_DAMAGED_REPLIES) give_up(line, now);
    if (!watch.revents && !sending) now->sent = 0;
  }
}

void serial_line_exchange(serial_line *line, const uint32_t *steps, size_t count, uint32_t *data,
                          size_t wanted) {
  exchange now = {0};
  if (!line->fault[0]) {
    now.length = serial_frame_request(now.request, ++line->sequence, steps, count);
    converse(line, &now, wanted);
  }
  for (size_t i = 0; i < wanted; i++) data[i] = line->fault[0] ? 0 : now.reply.words[2 + i];
  explicit_bzero(&now, sizeof now);
}
