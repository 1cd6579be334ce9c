// The clock, the reset and the AXI4-Lite manager: the driver's transport, made of the top's ports.
#include <memory>
#include <string>
#include <utility>

#include "Vtop__Syms.h"
#include "bus_monitor.h"
#include "dma_port.h"
#include "fork_gate.h"
#include "kyanite_regs.h"
#include "kyanite_wide.h"
#include "kyanite_window.h"
#include "side_ports.h"
#include "verilated.h"
#if VM_TRACE
#include "verilated_fst_c.h"
#endif

namespace {

using Dma = std::conditional_t<kHasDma<Vtop>, DmaPort<Vtop>, NoDmaPort>;

constexpr int kResetCycles = 8, kShortestResetCycles = 2;
constexpr uint64_t kRegisterTimeout = 100000;

std::unique_ptr<VerilatedContext> make_context(uint32_t seed) {
  auto context = std::make_unique<VerilatedContext>();
  context->threads(1);
  context->randReset(2);
  // Verilator takes a positive seed, and reads zero as "ask the system".
  context->randSeed(static_cast<int>(seed % INT32_MAX) + 1);
  context->traceEverOn(VM_TRACE);
  return context;
}

}  // namespace

struct kyanite_sim {
  kyanite_sim(uint32_t start, uint32_t seed, [[maybe_unused]] const char *waveform)
      : context(make_context(seed)),
        top(context.get()),
        dma(top, dice),
        side(top),
        start_register(start) {
#if VM_TRACE
    if (waveform) {
      top.trace(&trace, INT32_MAX);
      trace.open(waveform);
    }
#endif
  }

  // Runs `action` unless a fault has stopped the clock, and keeps any new fault from the C caller.
  template <typename Action>
  void guarded(Action action) {
    const auto step = ForkGate::step();
    if (!fault_text.empty()) return;
    Verilated::threadContextp(context.get());
    try {
      action();
    } catch (const std::exception &error) {
      fault_text = std::string(error.what()) + " (cycle " + std::to_string(now - command_start) +
                   " of the command)";
    }
  }

  void evaluate(bool clock) {
    top.clk_i = clock;
    top.eval();
#if VM_TRACE
    if (trace.isOpen()) trace.dump(context->time());
#endif
    context->timeInc(1);
  }

  // One cycle. `observe` sees the ports as the rising edge does.
  template <typename Observer>
  void tick(Observer observe) {
    dma.drive(++now);
    side.drive(now);
    evaluate(false);
    dma.sample(now, command_start);
    side.sample();
    if (bus.record_traffic) monitor.sample(top);
    observe();
    evaluate(true);
    if (context->gotError()) throw Fault(take_stop_reason());
    if (top.irq_o && !irq) command_cycles = now - command_start;
    irq = top.irq_o;
    if (reached(bus.zeroize_at)) side.zeroize(now + 1, 1);
    if (reached(bus.dead_at)) dma.stop_every_channel();
    if (reached(bus.reset_at)) {
      reset_cycles = kShortestResetCycles;
      fault("reset on request");
    }
  }

  // True once, when a command that started on this bus is `cycle` cycles old.
  bool reached(uint32_t &cycle) const {
    if (cycle == 0 || command_start <= configured || now - command_start < cycle) return false;
    cycle = 0;
    return true;
  }

  // The register port is shared, so the other manager waits for a gap between accesses.
  void admit_intruder() {
    if (reached(bus.intrude_at)) write(bus.intruder_offset, bus.intruder_value);
  }

  void reset() {
    dma.reset();
    top.s_axil_awvalid = top.s_axil_wvalid = top.s_axil_arvalid = 0;
    top.s_axil_bready = top.s_axil_rready = 0;
    top.s_axil_awprot = top.s_axil_arprot = 0;
    side.reset();
    top.rst_ni = 0;
    for (int cycle = 0; cycle < reset_cycles; cycle++) {
      evaluate(false);
      evaluate(true);
    }
    reset_cycles = kResetCycles;
    // The state is arbitrary until the reset has taken hold, so assertions do not count yet.
    take_stop_reason();
    top.rst_ni = 1;
    irq = false;
  }

  // Raises `valid` after a random delay, and keeps it up until `sent`.
  void offer(CData &valid, bool sent) { valid = !sent && (valid || !dice.stall()); }

  void check_deadline(uint64_t began, uint32_t offset) const {
    if (now - began > kRegisterTimeout) fault("register 0x%03x does not answer", offset);
  }

  bool starts(uint32_t offset) const {
    return offset == start_register || (kHasDma<Vtop> && offset == KYANITE_REG_QUEUE_TAIL);
  }

  void cross_interconnect() {
    for (uint32_t cycle = 0; cycle < bus.register_delay; cycle++) tick([] {});
  }

  uint32_t read(uint32_t offset) {
    cross_interconnect();
    admit_intruder();
    top.s_axil_araddr = offset;
    uint32_t value = 0;
    bool addressed = false, answered = false;
    for (const uint64_t began = now; !answered; check_deadline(began, offset)) {
      offer(top.s_axil_arvalid, addressed);
      top.s_axil_rready = !dice.stall();
      tick([&] {
        if (top.s_axil_rvalid && !addressed) fault("register 0x%03x answered too early", offset);
        addressed |= top.s_axil_arvalid && top.s_axil_arready;
        answered = top.s_axil_rvalid && top.s_axil_rready;
        if (answered && top.s_axil_rresp) fault("a read of register 0x%03x failed", offset);
        value = top.s_axil_rdata;
      });
    }
    top.s_axil_rready = 0;
    return value;
  }

  void write(uint32_t offset, uint32_t value) {
    cross_interconnect();
    admit_intruder();
    top.s_axil_awaddr = offset;
    top.s_axil_wdata = value;
    top.s_axil_wstrb = 0xF;
    bool addressed = false, sent = false, answered = false;
    for (const uint64_t began = now; !answered; check_deadline(began, offset)) {
      offer(top.s_axil_awvalid, addressed);
      offer(top.s_axil_wvalid, sent);
      top.s_axil_bready = !dice.stall();
      tick([&] {
        const bool complete = addressed && sent;
        if (top.s_axil_bvalid && !complete) fault("register 0x%03x answered too early", offset);
        addressed |= top.s_axil_awvalid && top.s_axil_awready;
        sent |= top.s_axil_wvalid && top.s_axil_wready;
        if (!complete && addressed && sent && starts(offset)) command_start = now;
        answered = top.s_axil_bvalid && top.s_axil_bready;
        if (answered && top.s_axil_bresp) fault("a write to register 0x%03x failed", offset);
      });
    }
    top.s_axil_bready = 0;
  }

  bool wait(uint32_t cycles) {
    for (; cycles > 0 && !irq; cycles--) {
      tick([] {});
      admit_intruder();
    }
    return irq;
  }

  std::unique_ptr<VerilatedContext> context;
  Vtop top;
#if VM_TRACE
  VerilatedFstC trace;
#endif
  Dice dice;
  Dma dma;
  SidePorts<Vtop> side;
  BusMonitor monitor;
  kyanite_transport port{}, transport{};
  // What stands between those two, on a top that needs it.
  kyanite_window window{};
  kyanite_wide wide{};
  uint32_t loans = 0;
  std::string fault_text;
  const uint32_t start_register;
  kyanite_sim_bus bus{};
  int reset_cycles = kResetCycles;
  uint64_t now = 0, configured = 0, command_start = 0, command_cycles = 0;
  bool irq = false;
};

namespace {

uint32_t transport_read(void *context, uint32_t offset) {
  auto &sim = *static_cast<kyanite_sim *>(context);
  uint32_t value = 0;
  sim.guarded([&] { value = sim.read(offset); });
  return value;
}

void transport_write(void *context, uint32_t offset, uint32_t value) {
  auto &sim = *static_cast<kyanite_sim *>(context);
  sim.guarded([&] { sim.write(offset, value); });
}

bool transport_wait(void *context, uint32_t cycles) {
  auto &sim = *static_cast<kyanite_sim *>(context);
  bool raised = false;
  sim.guarded([&] { raised = sim.wait(cycles); });
  return raised;
}

// On a wide bus, each buffer lies in another 4 GiB, and every fourth in the lowest.
uint32_t next_upper_half(kyanite_sim &sim) {
  return Dma::kWide && ++sim.loans % 4 ? sim.loans * 0x9E3779B9u : 0;
}

template <typename Address>
bool transport_map(void *context, const void *data, size_t length, kyanite_direction direction,
                   Address *address) {
  auto &sim = *static_cast<kyanite_sim *>(context);
  std::optional<uint64_t> mapped;
  sim.guarded([&] {
    const bool random = sim.bus.offset == KYANITE_SIM_RANDOM_OFFSET;
    const uintptr_t into =
        reinterpret_cast<uintptr_t>(data) - reinterpret_cast<uintptr_t>(sim.bus.aligned);
    uint32_t offset = (random ? sim.dice.roll() : sim.bus.offset) % kPageBytes;
    if (into < sim.bus.aligned_bytes) offset = 0;
    const uint32_t upper = sizeof(Address) > sizeof(uint32_t) ? next_upper_half(sim) : 0;
    mapped = sim.dma.memory.map(data, length, direction == KYANITE_FROM_DEVICE, offset, upper);
  });
  *address = static_cast<Address>(mapped.value_or(0));
  return mapped.has_value();
}

template <typename Address>
void transport_unmap(void *context, Address address, size_t, kyanite_direction direction) {
  auto &sim = *static_cast<kyanite_sim *>(context);
  sim.guarded([&] {
    sim.dma.memory.unmap(address);
    if (direction == KYANITE_FROM_DEVICE && sim.dma.writing()) {
      fault("the command ended with a DMA write still in flight");
    }
  });
}

// Calls a member of the adapter's transport, so that the context is the simulator on every top.
template <auto Member, typename... Arguments>
auto adapted(void *context, Arguments... arguments) {
  auto &sim = *static_cast<kyanite_sim *>(context);
  const kyanite_transport &inner = kHasDma<Vtop> ? sim.wide.transport : sim.window.transport;
  return (inner.*Member)(inner.context, arguments...);
}

// Only the adapter that the top needs is linked.
void connect(kyanite_sim *sim) {
  using T = kyanite_transport;
  sim->port = {sim,           transport_read, transport_write, transport_wait,
               transport_map, transport_unmap};
  sim->transport = {sim,
                    adapted<&T::read, uint32_t>,
                    adapted<&T::write, uint32_t, uint32_t>,
                    adapted<&T::wait, uint32_t>,
                    adapted<&T::map, const void *, size_t, kyanite_direction, uint32_t *>,
                    adapted<&T::unmap, uint32_t, size_t, kyanite_direction>};
  if constexpr (!kHasDma<Vtop>) {
    const kyanite_window_port port{sim, transport_read, transport_write, transport_wait, {}, {}, 0};
    kyanite_window_init(&sim->window, &port);
  } else if constexpr (Dma::kWide) {
    const kyanite_wide_port port{sim,           transport_read, transport_write, transport_wait,
                                 transport_map, transport_unmap};
    kyanite_wide_init(&sim->wide, &port);
  } else {
    sim->transport = sim->port;
  }
}

}  // namespace

kyanite_sim *kyanite_sim_create(uint32_t start_register, uint32_t seed, const char *waveform) {
  auto step = ForkGate::step();
  auto *sim = new kyanite_sim(start_register, seed, waveform);
  step.unlock();
  kyanite_sim_reset(sim);
  return sim;
}

void kyanite_sim_destroy(kyanite_sim *sim) {
  const auto step = ForkGate::step();
  Verilated::threadContextp(sim->context.get());
  delete sim;
}

void kyanite_sim_reset(kyanite_sim *sim) {
  sim->fault_text.clear();
  sim->guarded([&] {
    // Buffers that a fault kept the driver from taking back may since have been freed.
    sim->dma.memory = {};
    sim->reset();
  });
  connect(sim);
}

void kyanite_sim_configure(kyanite_sim *sim, const kyanite_sim_bus *bus) {
  const auto step = ForkGate::step();
  sim->dice.seed(bus->seed, bus->stall_percent);
  sim->dma.configure(*bus);
  sim->side.configure(*bus);
  sim->monitor = {};
  sim->bus = *bus;
  sim->configured = sim->now;
}

const kyanite_transport *kyanite_sim_transport(kyanite_sim *sim) { return &sim->transport; }

const kyanite_transport *kyanite_sim_port(kyanite_sim *sim) { return &sim->port; }

void kyanite_sim_attach(kyanite_sim *sim, uint64_t address, void *data, size_t length) {
  sim->guarded([&] { sim->dma.memory.attach(address, data, length); });
}

const char *kyanite_sim_fault(const kyanite_sim *sim) {
  return sim->fault_text.empty() ? nullptr : sim->fault_text.c_str();
}

uint64_t kyanite_sim_command_cycles(const kyanite_sim *sim) { return sim->command_cycles; }

uint64_t kyanite_sim_total_cycles(const kyanite_sim *sim) { return sim->now; }

uint32_t kyanite_sim_bus_errors(const kyanite_sim *sim) { return sim->dma.errors; }

size_t kyanite_sim_writes(const kyanite_sim *sim, const kyanite_sim_write **writes) {
  *writes = sim->dma.record.data();
  return sim->dma.record.size();
}

size_t kyanite_sim_traffic(kyanite_sim *sim, const void **bytes) {
  const std::vector<uint8_t> &traffic = sim->monitor.bytes();
  *bytes = traffic.data();
  return traffic.size();
}

uint32_t kyanite_sim_entropy_words(const kyanite_sim *sim) { return sim->side.words_taken; }

void kyanite_sim_offer_seed(kyanite_sim *sim, const uint8_t *seed) {
  sim->side.seed.reset();
  if (!seed) return;
  auto &offered = sim->side.seed.emplace();
  std::copy_n(seed, offered.size(), offered.begin());
}

bool kyanite_sim_seed_waits(const kyanite_sim *sim) { return sim->side.seed.has_value(); }

size_t kyanite_sim_take_secret(kyanite_sim *sim, uint8_t *secret) {
  sim->side.wants_secret = true;
  sim->guarded([&] { sim->tick([] {}); });
  sim->side.wants_secret = false;
  const auto taken = std::exchange(sim->side.secret, std::nullopt);
  if (taken) std::copy(taken->begin(), taken->end(), secret);
  return taken ? taken->size() : 0;
}

void kyanite_sim_zeroize(kyanite_sim *sim, uint32_t delay, uint32_t cycles) {
  sim->side.zeroize(sim->now + 1 + delay, cycles);
}

bool kyanite_sim_alert(const kyanite_sim *sim) { return sim->side.alert(); }

size_t kyanite_sim_state(const kyanite_sim *sim, const void **bytes) {
  *bytes = sim->top.rootp->vlSymsp;
  return sizeof(Vtop__Syms);
}
