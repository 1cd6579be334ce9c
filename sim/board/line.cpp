// The simulated board. Standard input and output are the far end of its serial line.
//
// The clock stops once the line has been quiet for a while, so an idle board uses no processor time.
#include <poll.h>
#include <unistd.h>

#include <cstdint>
#include <deque>
#include <vector>

#include "Vtop.h"
#include "verilated.h"

namespace {

constexpr int kCyclesPerBit = 4;
constexpr int kBitsPerByte = 10;  // with the start and stop bits
// Long enough for the bridge and the core to finish their wipes.
constexpr int kQuietBytes = 256;
constexpr size_t kBatchBytes = 64;

// Turns the levels of the board's transmit pin into bytes.
class Listener {
 public:
  void sample(bool level, std::vector<uint8_t> &bytes) {
    if (cycle_ == 0 && level) return;
    if (cycle_ % kCyclesPerBit == kCyclesPerBit / 2) {
      const int bit = cycle_ / kCyclesPerBit;
      if (bit == kBitsPerByte - 1) {
        if (level) bytes.push_back(byte_);
        cycle_ = 0;
        return;
      }
      byte_ = static_cast<uint8_t>(byte_ >> 1 | level << 7);
    }
    ++cycle_;
  }

 private:
  int cycle_ = 0;
  uint8_t byte_ = 0;
};

class Board {
 public:
  Board(VerilatedContext &context, int output) : top_(&context), output_(output) {
    top_.reset = 0;
    top_.serial_rx = 1;
    // The core's registers start at random, and break its assertions until the reset has come.
    context.assertOn(false);
    do tick();
    while (!top_.leds_running);
    context.assertOn(true);
  }

  // Runs until every host has gone.
  void serve() {
    for (int quiet = 0;;) {
      if (arrived_.empty() && !receive(quiet == kQuietBytes ? -1 : 0)) return;
      const bool sending = !arrived_.empty();
      run_one_byte(sending ? 1u << 9 | unsigned{arrived_.front()} << 1 : ~0u);
      if (sending) arrived_.pop_front();
      quiet = sending || top_.leds_busy ? 0 : quiet + (quiet < kQuietBytes);
      if ((!top_.leds_busy || answer_.size() >= kBatchBytes || silent_) && !flush()) return;
    }
  }

 private:
  void tick() {
    for (const bool level : {false, true}) {
      top_.clock = level;
      top_.eval();
    }
  }

  void run_one_byte(unsigned levels) {
    const size_t before = answer_.size();
    for (int cycle = 0; cycle < kBitsPerByte * kCyclesPerBit; ++cycle) {
      top_.serial_rx = levels >> cycle / kCyclesPerBit & 1;
      tick();
      listener_.sample(top_.serial_tx, answer_);
    }
    silent_ = answer_.size() == before;
  }

  bool receive(int timeout_ms) {
    pollfd input = {STDIN_FILENO, POLLIN, 0};
    if (poll(&input, 1, timeout_ms) <= 0) return true;
    uint8_t bytes[4096];
    const ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    if (count > 0) arrived_.insert(arrived_.end(), bytes, bytes + count);
    return count > 0;
  }

  bool flush() {
    while (!answer_.empty()) {
      const ssize_t count = write(output_, answer_.data(), answer_.size());
      if (count < 0) return false;
      answer_.erase(answer_.begin(), answer_.begin() + count);
    }
    return true;
  }

  Vtop top_;
  const int output_;
  Listener listener_;
  std::deque<uint8_t> arrived_;
  std::vector<uint8_t> answer_;
  bool silent_ = true;
};

}  // namespace

int main() {
  VerilatedContext context;
  context.threads(1);
  context.randReset(2);
  context.randSeed(1);
  // Verilator prints a failed assertion to standard output, which must not be the line.
  const int output = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  Board(context, output).serve();
}
