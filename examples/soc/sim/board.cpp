// The board around soc_top: a clock, a reset, a noise source, and a serial line on standard input
// and output. Time stands still while the firmware waits for input, so the other end takes none.
//
// Usage: board +memory=HEX_FILE +seed=N +cycle_limit=N. The exit status is the firmware's.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>

#include "Vsoc.h"
#include "verilated.h"

namespace {

constexpr unsigned CYCLES_PER_BIT = 4;  // as in soc_uart
constexpr unsigned FRAME_CYCLES = 10 * CYCLES_PER_BIT;
constexpr unsigned RESET_CYCLES = 16;
constexpr int BOARD_FAULT = 100;

[[noreturn]] void stop(const char *reason) {
  std::fprintf(stderr, "%s\n", reason);
  std::exit(BOARD_FAULT);
}

// Decodes the system's transmit line onto standard output.
class Receiver {
 public:
  void sample(bool line) {
    if (cycle_ == 0 && line) return;
    if (cycle_ % CYCLES_PER_BIT == CYCLES_PER_BIT / 2) frame_ = frame_ >> 1 | unsigned{line} << 9;
    if (++cycle_ < FRAME_CYCLES) return;
    cycle_ = 0;
    if (!(frame_ >> 9)) stop("the UART sent a frame with no stop bit");
    const int byte = frame_ >> 1 & 0xFF;
    std::putchar(byte);
    if (byte == '\n') std::fflush(stdout);
  }

 private:
  unsigned cycle_ = 0, frame_ = 0;
};

// Drives the system's receive line from standard input, a byte for each request.
class Transmitter {
 public:
  bool drive(bool requested) {
    if (cycle_ == FRAME_CYCLES) {
      if (!requested) return true;
      std::fflush(stdout);
      const int byte = std::getchar();
      if (byte == EOF) stop("the firmware waits for input, but the serial line is closed");
      frame_ = static_cast<unsigned>(byte) << 1 | 1u << 9;
      cycle_ = 0;
    }
    return frame_ >> cycle_++ / CYCLES_PER_BIT & 1;
  }

 private:
  unsigned cycle_ = FRAME_CYCLES, frame_ = 0;
};

unsigned long number(VerilatedContext &context, const std::string &name) {
  const std::string argument = context.commandArgsPlusMatch((name + "=").c_str());
  if (argument.empty()) stop("usage: board +memory=HEX_FILE +seed=N +cycle_limit=N");
  return std::strtoul(argument.c_str() + name.size() + 2, nullptr, 10);
}

void tick(Vsoc &soc) {
  soc.clk_i = 0;
  soc.eval();
  soc.clk_i = 1;
  soc.eval();
}

}  // namespace

int main(int argc, char **argv) {
  VerilatedContext context;
  context.commandArgs(argc, argv);
  // A stand-in for a true noise source, so that runs repeat. Its keys are not secret.
  std::mt19937 noise(static_cast<uint32_t>(number(context, "seed")));
  const unsigned long cycle_limit = number(context, "cycle_limit");

  // Registers power up with arbitrary contents, which may break an assertion until the reset.
  context.randReset(2);
  context.randSeed(static_cast<int>(noise() >> 2) + 1);
  context.assertOn(false);
  context.threads(1);
  Vsoc soc(&context);
  soc.rst_ni = 0;
  soc.uart_rx_i = 1;
  soc.entropy_valid_i = 1;
  soc.entropy_data_i = static_cast<uint32_t>(noise());
  for (unsigned cycle = 0; cycle < RESET_CYCLES; cycle++) tick(soc);
  soc.rst_ni = 1;
  context.assertOn(true);

  Receiver receiver;
  Transmitter transmitter;
  for (unsigned long cycle = 0; !soc.halted_o; cycle++) {
    if (cycle == cycle_limit) stop("the firmware has not halted within the limit of cycles");
    if (soc.stray_o) stop("the processor used an address that nothing answers");
    if (soc.alert_o) stop("the coprocessor raised its alert");
    const bool noise_taken = soc.entropy_ready_o;
    tick(soc);
    if (noise_taken) soc.entropy_data_i = static_cast<uint32_t>(noise());
    receiver.sample(soc.uart_tx_o);
    soc.uart_rx_i = transmitter.drive(soc.uart_rts_o);
  }
  soc.final();
  return soc.status_o;
}
