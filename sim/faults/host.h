// A core with its bus, memory and side ports, as the driver's transport.
//
// The timing is that of the ideal bus of sim/dma_port.h. But a faulty core breaks rules, and this
// host bears with it as hardware would: it answers every address, and notes every write.
#pragma once

#include <deque>
#include <functional>

#include "kyanite_regs.h"
#include "kyanite_transport.h"
#include "state.h"

constexpr uint32_t kMemoryBase = 0x80000000;
// What the sideload output gives is noted as a write to here, which no bus address reaches.
constexpr uint64_t kSideloadAddress = uint64_t{1} << 32;

struct Written {
  uint64_t address;
  std::vector<uint8_t> bytes;
};

// What the probe of `kyanite trace` reports at a clock edge.
struct Sample {
  uint64_t instruction;
  uint32_t address;
  uint8_t push, retire, permuting, fetched, issue, reading, writing, irq;
};

inline Sample probed;

class Host {
  // A thread would not live through a fork.
  struct Context : VerilatedContext {
    Context() { threads(1); }
  } context_;

 public:
  Vtop top{&context_, ""};
  const Signals signals{context_};
  const kyanite_transport transport{this, read, write, wait, map, unmap};

  std::vector<uint8_t> memory;  // From kMemoryBase.
  // Called as a cycle begins, and once all has settled before its clock edge.
  std::function<void()> before_cycle = [] {}, before_edge = [] {};

  uint64_t now = 0, command_written = 0;
  // A hash of all that the core has told this host. While two runs agree in it, so do their hosts.
  uint64_t history = 0;
  std::vector<Written> writes;
  bool alerted = false;
  bool gives_up = false;  // Every wait times out at once.

  explicit Host(std::vector<uint8_t> contents) : memory(std::move(contents)) {
    top.entropy_valid_i = top.sideload_out_ready_i = 1;
    top.entropy_data_i = entropy_word();
    top.s_axil_wstrb = 0xF;
    for (int cycle = 0; cycle < kResetCycles; cycle++) {
      evaluate(false);
      evaluate(true);
    }
    top.rst_ni = 1;
  }

 private:
  static constexpr int kResetCycles = 8;
  static constexpr uint64_t kLatency = 2;
  static constexpr size_t kOutstanding = 16;
  static constexpr uint32_t kBeatBytes = sizeof top.m_axi_rdata;

  struct Burst {
    uint32_t address, beats_left;
    uint64_t due;

    bool advance() {
      address += kBeatBytes;
      return --beats_left == 0;
    }
  };

  void evaluate(bool clock) {
    top.clk_i = clock;
    top.eval();
  }

  template <typename Observer>
  void tick(Observer observe) {
    before_cycle();
    drive();
    evaluate(false);
    sample();
    observe();
    before_edge();
    evaluate(true);
    alerted |= top.alert_o;
    note(top.irq_o | top.alert_o << 1);
    now++;
  }

  void note(uint64_t value) { history = mix(history, value); }

  bool due(const std::deque<Burst> &queue) const {
    return !queue.empty() && now >= queue.front().due;
  }

  uint8_t *byte_at(uint32_t address) {
    return address - kMemoryBase < memory.size() ? &memory[address - kMemoryBase] : nullptr;
  }

  uint32_t entropy_word() const { return mix(mix(1, entropy_words_), 1); }

  void drive() {
    top.m_axi_arready = reads_.size() < kOutstanding;
    top.m_axi_awready = stores_.size() + responses_.size() < kOutstanding;
    top.m_axi_wready = due(stores_);
    top.m_axi_bvalid = due(responses_);
    top.m_axi_rvalid = due(reads_);
    top.entropy_data_i = entropy_word();
    if (!top.m_axi_rvalid) return;
    const uint8_t *beat = byte_at(reads_.front().address);
    top.m_axi_rdata = 0;
    if (beat) std::memcpy(&top.m_axi_rdata, beat, kBeatBytes);
    top.m_axi_rlast = reads_.front().beats_left == 1;
  }

  bool moves(bool valid, bool ready) {
    note(valid && ready);
    return valid && ready;
  }

  Burst burst(uint32_t address, uint32_t length) {
    note(uint64_t{length} << 32 | address);
    return {address / kBeatBytes * kBeatBytes, length + 1, now + kLatency};
  }

  void sample() {
    if (moves(top.m_axi_arvalid, top.m_axi_arready)) {
      reads_.push_back(burst(top.m_axi_araddr, top.m_axi_arlen));
    }
    if (moves(top.m_axi_awvalid, top.m_axi_awready)) {
      stores_.push_back(burst(top.m_axi_awaddr, top.m_axi_awlen));
    }
    if (moves(top.m_axi_wvalid, top.m_axi_wready)) take_beat();
    if (moves(top.m_axi_rvalid, top.m_axi_rready) && reads_.front().advance()) reads_.pop_front();
    if (moves(top.m_axi_bvalid, top.m_axi_bready)) responses_.pop_front();
    entropy_words_ += moves(true, top.entropy_ready_o);
    if (moves(top.sideload_out_valid_o, true)) {
      const auto *secret = reinterpret_cast<const uint8_t *>(top.sideload_out_data_o.data());
      for (size_t at = 0; at < sizeof top.sideload_out_data_o; at++) {
        release(kSideloadAddress + at, secret[at]);
      }
    }
  }

  void take_beat() {
    Burst &store = stores_.front();
    for (uint32_t lane = 0; lane < kBeatBytes; lane++) {
      if (!(top.m_axi_wstrb >> lane & 1)) continue;
      const uint8_t value = top.m_axi_wdata >> 8 * lane;
      release(store.address + lane, value);
      if (uint8_t *byte = byte_at(store.address + lane)) *byte = value;
    }
    if (!store.advance()) return;
    responses_.push_back({0, 0, now + kLatency});
    stores_.pop_front();
  }

  void release(uint64_t address, uint8_t value) {
    note(address << 8 | value);
    if (writes.empty() || writes.back().address + writes.back().bytes.size() != address) {
      writes.push_back({address, {}});
    }
    writes.back().bytes.push_back(value);
  }

  static uint32_t read(void *context, uint32_t offset) {
    Host &host = *static_cast<Host *>(context);
    Vtop &top = host.top;
    top.s_axil_araddr = offset;
    top.s_axil_rready = 1;
    uint32_t value = 0;
    for (bool addressed = false, answered = false; !addressed || !answered;) {
      top.s_axil_arvalid = !addressed;
      host.tick([&] {
        addressed |= host.moves(top.s_axil_arvalid, top.s_axil_arready);
        if (!host.moves(top.s_axil_rvalid, true)) return;
        answered = true;
        host.note(value = top.s_axil_rdata);
      });
    }
    top.s_axil_arvalid = top.s_axil_rready = 0;
    return value;
  }

  static void write(void *context, uint32_t offset, uint32_t value) {
    Host &host = *static_cast<Host *>(context);
    Vtop &top = host.top;
    top.s_axil_awaddr = offset;
    top.s_axil_wdata = value;
    top.s_axil_bready = 1;
    bool addressed = false, sent = false, answered = false;
    while (!addressed || !sent || !answered) {
      top.s_axil_awvalid = !addressed;
      top.s_axil_wvalid = !sent;
      host.tick([&] {
        addressed |= host.moves(top.s_axil_awvalid, top.s_axil_awready);
        sent |= host.moves(top.s_axil_wvalid, top.s_axil_wready);
        if (top.s_axil_wvalid && offset == KYANITE_REG_COMMAND) host.command_written = host.now;
        answered |= host.moves(top.s_axil_bvalid, true);
      });
    }
    top.s_axil_awvalid = top.s_axil_wvalid = top.s_axil_bready = 0;
  }

  static bool wait(void *context, uint32_t cycles) {
    Host &host = *static_cast<Host *>(context);
    for (; cycles > 0 && !host.top.irq_o && !host.gives_up; cycles--) host.tick([] {});
    return host.top.irq_o && !host.gives_up;
  }

  static bool map(void *context, const void *data, size_t, kyanite_direction, uint32_t *address) {
    const Host &host = *static_cast<Host *>(context);
    *address = kMemoryBase + (static_cast<const uint8_t *>(data) - host.memory.data());
    return true;
  }

  static void unmap(void *, uint32_t, size_t, kyanite_direction) {}

  std::deque<Burst> reads_, stores_, responses_;
  uint64_t entropy_words_ = 0;
};
