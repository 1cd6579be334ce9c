// The AXI4 subordinate that answers the core's DMA, and checks the core's side of the protocol.
//
// A read's first beat moves a latency after its address, then one moves each cycle. A write's first
// beat moves two cycles after its address, and it is answered a latency after its last. The
// latencies of up to 16 bursts each way overlap. The outputs depend on no input of the same cycle.
#pragma once

#include <array>
#include <deque>
#include <random>
#include <type_traits>

#include "Vtop.h"
#include "host_memory.h"

// The seeded chance behind stalls, offsets and filler bytes.
class Dice {
 public:
  void seed(uint64_t seed, uint32_t stall_percent) {
    engine_.seed(seed);
    stall_percent_ = stall_percent;
  }
  uint64_t roll() { return engine_(); }
  bool stall() { return stall_percent_ != 0 && roll() % 100 < stall_percent_; }

 private:
  std::mt19937_64 engine_;
  uint32_t stall_percent_ = 0;
};

// Stands for the port of a top that has none.
struct NoDmaPort {
  static constexpr bool kWide = false;

  HostMemory<4> memory;
  std::vector<kyanite_sim_write> record;
  uint32_t errors = 0;

  NoDmaPort(Vtop &, Dice &) {}
  void configure(const kyanite_sim_bus &) {}
  void reset() {}
  void stop_every_channel() {}
  bool writing() const { return false; }
  void drive(uint64_t) {}
  void sample(uint64_t, uint64_t) {}
};

template <typename Top, typename = void>
constexpr bool kHasDma = false;
template <typename Top>
constexpr bool kHasDma<Top, std::void_t<decltype(std::declval<Top>().m_axi_rdata)>> = true;

template <typename Top>
class DmaPort {
 public:
  static constexpr uint32_t kBeatBytes = sizeof(std::declval<Top>().m_axi_rdata);
  static constexpr bool kWide = sizeof(std::declval<Top>().m_axi_araddr) > sizeof(uint32_t);

  HostMemory<kBeatBytes> memory;
  std::vector<kyanite_sim_write> record;
  uint32_t errors = 0;

  DmaPort(Top &top, Dice &dice) : top_(top), dice_(dice) {}

  void configure(const kyanite_sim_bus &bus) {
    bus_ = bus;
    read_beats_ = write_bursts_ = errors = 0;
    paused_until_ = {};
    record.clear();
  }

  void reset() {
    reads_.clear();
    writes_.clear();
    responses_.clear();
    held_ar_.reset();
    held_aw_.reset();
    held_w_.reset();
    read_shown_ = response_shown_ = false;
    top_.m_axi_arready = top_.m_axi_awready = top_.m_axi_wready = 0;
    top_.m_axi_rvalid = top_.m_axi_bvalid = 0;
  }

  // Until the next `configure`.
  void stop_every_channel() { paused_until_.fill(UINT64_MAX); }

  bool writing() const { return !writes_.empty() || !responses_.empty(); }

  // Sets the core's inputs for the clock edge of cycle `now`.
  void drive(uint64_t now) {
    top_.m_axi_arready = reads_.size() < kOutstanding && !stalls(kAr, top_.m_axi_arvalid, now);
    top_.m_axi_awready = writes_.size() + responses_.size() < kOutstanding &&
                         !stalls(kAw, top_.m_axi_awvalid, now);
    if (bus_.single_port) {
      const bool free = reads_.empty() && writes_.empty(), reads_turn = dice_.roll() % 2;
      top_.m_axi_arready &= free && reads_turn;
      top_.m_axi_awready &= free && !reads_turn;
    }
    top_.m_axi_wready = due(writes_, now) && !stalls(kW, top_.m_axi_wvalid, now);
    if (!read_shown_ && due(reads_, now) && !stalls(kR, true, now)) show_read(reads_.front());
    if (!response_shown_ && due(responses_, now) && !stalls(kB, true, now)) {
      response_shown_ = true;
      top_.m_axi_bid = responses_.front().id;
      top_.m_axi_bresp = responses_.front().response;
    }
    top_.m_axi_rvalid = read_shown_;
    top_.m_axi_bvalid = response_shown_;
  }

  // Takes the handshakes of that edge, from the core's settled outputs.
  void sample(uint64_t now, uint64_t command_start) {
    const Top &t = top_;
    if (t.m_axi_arvalid || held_ar_) {
      const Address ar{t.m_axi_araddr,  t.m_axi_arid,   t.m_axi_arlen,   t.m_axi_arsize,
                       t.m_axi_arburst, t.m_axi_arlock, t.m_axi_arcache, t.m_axi_arprot};
      if (handshake("AR", held_ar_, ar, t.m_axi_arvalid, t.m_axi_arready)) {
        reads_.push_back(accept("read", ar, now + latency()));
      }
    }
    if (t.m_axi_awvalid || held_aw_) {
      const Address aw{t.m_axi_awaddr,  t.m_axi_awid,   t.m_axi_awlen,   t.m_axi_awsize,
                       t.m_axi_awburst, t.m_axi_awlock, t.m_axi_awcache, t.m_axi_awprot};
      if (handshake("AW", held_aw_, aw, t.m_axi_awvalid, t.m_axi_awready)) {
        writes_.push_back(accept("write", aw, now + kIdealLatency));
        writes_.back().response = response(++write_bursts_ == bus_.failing_write);
      }
    }
    if (t.m_axi_wvalid || held_w_) {
      Beat w{{}, t.m_axi_wstrb, t.m_axi_wlast};
      std::memcpy(w.data.data(), &t.m_axi_wdata, kBeatBytes);
      if (handshake("W", held_w_, w, t.m_axi_wvalid, t.m_axi_wready)) {
        take_write(w, now, command_start);
      }
    }
    if (read_shown_ && t.m_axi_rready) {
      read_shown_ = false;
      if (reads_.front().advance()) reads_.pop_front();
    }
    if (response_shown_ && t.m_axi_bready) {
      response_shown_ = false;
      responses_.pop_front();
    }
  }

 private:
  static constexpr uint64_t kIdealLatency = 2;
  static constexpr size_t kOutstanding = 16;
  static constexpr uint32_t kIncrementing = 1;
  static constexpr uint8_t kOkay = 0, kSlaveError = 2, kDecodeError = 3;

  static constexpr uint32_t kTransfersPerPause = 64;

  enum Channel { kAr, kR, kAw, kW, kB, kChannels };

  // Payloads have no padding, so that they compare as bytes.
  struct Address {
    uint64_t address, id, len, size, burst, lock, cache, prot;
  };
  struct Beat {
    std::array<uint8_t, kBeatBytes> data;
    uint32_t strobes, last;
  };

  struct Burst {
    uint64_t address;  // Of the next beat. Only the first may be unaligned.
    uint32_t beats_left;
    uint64_t due;
    uint8_t id;
    uint8_t response = kOkay;
    bool started = false;

    uint64_t aligned() const { return address / kBeatBytes * kBeatBytes; }
    bool last() const { return beats_left == 1; }
    bool advance() {
      address = aligned() + kBeatBytes;
      started = true;
      return --beats_left == 0;
    }
  };

  template <typename Payload>
  static bool handshake(const char *channel, std::optional<Payload> &held, const Payload &payload,
                        bool valid, bool ready) {
    if (held && (!valid || std::memcmp(&*held, &payload, sizeof payload) != 0)) {
      fault("the %s channel changed while it was stalled", channel);
    }
    held = ready ? std::nullopt : std::optional(payload);
    return ready;
  }

  static Burst accept(const char *kind, const Address &a, uint64_t due) {
    if (a.burst != kIncrementing || 1u << a.size != kBeatBytes || a.lock) {
      fault("the %s burst at 0x%08" PRIx64 " is not a plain, full-width INCR burst", kind,
            a.address);
    }
    const Burst burst{a.address, static_cast<uint32_t>(a.len + 1), due, static_cast<uint8_t>(a.id)};
    if (burst.aligned() % kPageBytes + burst.beats_left * kBeatBytes > kPageBytes) {
      fault("the %s burst of %u beats at 0x%08" PRIx64 " crosses 4 KiB", kind, burst.beats_left,
            a.address);
    }
    return burst;
  }

  uint64_t latency() const { return bus_.memory_latency ? bus_.memory_latency : kIdealLatency; }

  static bool due(const std::deque<Burst> &queue, uint64_t now) {
    return !queue.empty() && now >= queue.front().due;
  }

  // A long pause on one channel lets the other units run far ahead, as short stalls never do.
  bool stalls(Channel channel, bool in_use, uint64_t now) {
    if (now < paused_until_[channel] || dice_.stall()) return true;
    if (!bus_.longest_pause || !in_use || dice_.roll() % kTransfersPerPause) return false;
    paused_until_[channel] = now + dice_.roll() % bus_.longest_pause;
    return true;
  }

  uint8_t response(bool fail) {
    errors += fail;
    return !fail ? kOkay : bus_.decode_error ? kDecodeError : kSlaveError;
  }

  void show_read(const Burst &burst) {
    // Bytes outside the buffer, and all of a failed beat, are noise that no result may depend on.
    std::array<uint64_t, (kBeatBytes + 7) / 8> noise, beat;
    for (uint64_t &word : noise) word = dice_.roll();
    beat = noise;
    memory.read(burst.aligned(), !burst.started || burst.last(), bus_.allow_rereads,
                reinterpret_cast<uint8_t *>(beat.data()));
    const bool fail = ++read_beats_ == bus_.failing_read;
    std::memcpy(static_cast<void *>(&top_.m_axi_rdata), (fail ? noise : beat).data(), kBeatBytes);
    top_.m_axi_rresp = response(fail);
    top_.m_axi_rid = burst.id;
    top_.m_axi_rlast = burst.last();
    read_shown_ = true;
  }

  void take_write(const Beat &beat, uint64_t now, uint64_t command_start) {
    Burst &burst = writes_.front();
    if (static_cast<bool>(beat.last) != burst.last()) {
      fault("wlast is %u with %u beats of the burst to go", beat.last, burst.beats_left);
    }
    if (beat.strobes & ((1u << burst.address % kBeatBytes) - 1)) {
      fault("a write strobe lies below the burst's address 0x%08" PRIx64, burst.address);
    }
    if (beat.strobes) {
      kyanite_sim_write write =
          memory.write(burst.aligned(), beat.strobes, beat.data.data(), burst.response == kOkay);
      write.cycle = now - command_start;
      if (bus_.record_writes) record.push_back(write);
    }
    if (burst.advance()) {
      burst.due = now + latency();
      responses_.push_back(burst);
      writes_.pop_front();
    }
  }

  Top &top_;
  Dice &dice_;
  kyanite_sim_bus bus_{};
  std::deque<Burst> reads_, writes_, responses_;
  std::optional<Address> held_ar_, held_aw_;
  std::optional<Beat> held_w_;
  bool read_shown_ = false, response_shown_ = false;
  std::array<uint64_t, kChannels> paused_until_{};
  uint64_t read_beats_ = 0, write_bursts_ = 0;
};
