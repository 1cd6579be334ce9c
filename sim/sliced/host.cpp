// The driver's transport to all lanes of a circuit at once, on the ideal bus of dma_port.h.
//
// One run of the driver serves every lane. Only the buffers' contents and the entropy differ between
// lanes, and a command whose handshakes or addresses would differ is refused.
#include <deque>
#include <stdexcept>

#include "circuit.h"
#include "commands.h"
#include "kyanite_regs.h"
#include "kyanite_transport.h"

namespace {

constexpr unsigned kResetCycles = 8, kLatency = 2, kOutstanding = 8, kRegisterTimeout = 100000;
constexpr unsigned kBufferAddressBits = 20;
constexpr uint32_t kCommandTimeout = 400000;

struct Burst {
  uint32_t address, beats_left;
  uint64_t due;
};

// Some bits of a cycle's entry in the log.
struct Field {
  uint32_t first, width;
};

class Host {
 public:
  Circuit circuit;
  std::vector<uint8_t> log;  // The watched wires of lane 0, for each cycle of the command.
  uint64_t command_cycles = 0;
  kyanite_transport transport{};
  kyanite_device device{};
  std::string fault;
  // The simulation ends, in mid-command, once these have changed one after the other.
  std::deque<Field> awaited;
  bool ended = false;

  explicit Host(const uint32_t *program) : circuit(program) {
    for (unsigned cycle = 0; cycle < kResetCycles; cycle++) {
      circuit.settle();
      circuit.clock(nullptr);
    }
    put("rst_ni", 1);
  }

  // For the next command. Other traffic is taken to have crossed the bus since the last.
  void prepare(std::vector<Buffer> buffers, Buffer entropy, Power *power) {
    buffers_ = std::move(buffers);
    entropy_ = entropy;
    entropy_taken_ = 0;
    word_shown_ = false;
    power_ = power;
    counting_ = false;
    put("m_axi_rdata", 0);
  }

  // Keeps any fault from the C caller. After one, or after the end, registers read as zero and waits
  // time out.
  template <typename Action>
  auto guarded(Action action) -> decltype(action()) {
    try {
      if (fault.empty() && !ended) return action();
    } catch (const std::exception &error) {
      fault = error.what() + (" (cycle " + std::to_string(now_ - started_) + " of the command)");
    }
    return {};
  }

  uint32_t read(uint32_t offset) {
    put("s_axil_araddr", offset);
    put("s_axil_rready", 1);
    bool addressed = false, answered = false;
    uint32_t value = 0;
    for (const uint64_t began = now_; !answered; finish_cycle(), check_deadline(began)) {
      put("s_axil_arvalid", !addressed);
      begin_cycle();
      addressed |= get("s_axil_arready");
      if ((answered = get("s_axil_rvalid"))) value = get("s_axil_rdata");
    }
    put("s_axil_rready", 0);
    return value;
  }

  // Every second lane writes `odd_value`.
  bool write(uint32_t offset, uint32_t value, uint32_t odd_value) {
    put("s_axil_awaddr", offset);
    put("s_axil_wdata", value, odd_value);
    put("s_axil_wstrb", 0xF);
    put("s_axil_bready", 1);
    bool addressed = false, sent = false, answered = false;
    for (const uint64_t began = now_; !answered; check_deadline(began)) {
      put("s_axil_awvalid", !addressed);
      put("s_axil_wvalid", !sent);
      begin_cycle();
      const bool complete = addressed && sent;
      addressed |= get("s_axil_awready");
      sent |= get("s_axil_wready");
      answered = get("s_axil_bvalid");
      finish_cycle();
      if (!complete && addressed && sent && offset == KYANITE_REG_COMMAND) start_recording();
    }
    put("s_axil_bready", 0);
    return true;
  }

  bool wait(uint32_t cycles) {
    for (begin_cycle(); cycles > 0 && !irq_ && !ended; cycles--, begin_cycle()) finish_cycle();
    return irq_;
  }

  bool map(const void *data, size_t length, uint32_t *address) const {
    for (size_t index = 0; index < buffers_.size(); index++) {
      if (buffers_[index].rows != data || buffers_[index].length != length) continue;
      *address = (index + 1) << kBufferAddressBits;
      return true;
    }
    return false;
  }

 private:
  void start_recording() {
    started_ = now_;
    log.clear();
    if (counting_) throw std::runtime_error("a trace must be of one command");
    counting_ = power_;
  }

  void check_deadline(uint64_t began) const {
    if (now_ - began > kRegisterTimeout) throw std::runtime_error("a register does not answer");
  }

  uint32_t get(const char *port) const {
    const List &places = circuit.signals.at(port).places;
    uint32_t value = 0;
    for (size_t bit = 0; bit < places.size(); bit++) {
      const Lanes &wire = circuit[places[bit]];
      if (!wire.uniform()) throw std::runtime_error(std::string("the traces differ at ") + port);
      value |= uint32_t{wire.get(0)} << bit;
    }
    return value;
  }

  void put(const char *port, uint32_t value) { put(port, value, value); }

  void put(const char *port, uint32_t value, uint32_t odd_value) {
    const Signal &input = circuit.signals.at(port);
    for (unsigned bit = 0; bit < input.places.size(); bit++) {
      circuit.drive(input, bit, Lanes::alternating(value >> bit & 1, odd_value >> bit & 1));
    }
  }

  // Bytes past the end of a row are zero.
  void put_bytes(const char *port, const Buffer &buffer, size_t offset) {
    const Signal &input = circuit.signals.at(port);
    for (unsigned bit = 0; bit < input.places.size(); bit++) {
      const size_t byte = offset + bit / 8;
      Lanes wire{};
      for (unsigned lane = 0; byte < buffer.length && lane < kLanes; lane++) {
        wire.flip(lane, buffer.rows[lane * buffer.length + byte] >> bit % 8 & 1);
      }
      circuit.drive(input, bit, wire);
    }
  }

  static size_t offset_of(uint32_t address) { return address % (1u << kBufferAddressBits); }

  const Buffer &buffer_at(uint32_t address, size_t byte) const {
    const size_t index = (address >> kBufferAddressBits) - 1;
    if (index >= buffers_.size() || offset_of(address) + byte >= buffers_[index].length) {
      throw std::runtime_error("the DMA left its buffer");
    }
    return buffers_[index];
  }

  void store_beat(uint32_t address) {
    const List &data = circuit.signals.at("m_axi_wdata").places;
    const uint32_t strobes = get("m_axi_wstrb");
    for (unsigned byte = 0; byte < beat_bytes_; byte++) {
      if (!(strobes >> byte & 1)) continue;
      const Buffer &buffer = buffer_at(address, byte);
      for (unsigned lane = 0; lane < kLanes; lane++) {
        uint8_t value = 0;
        for (unsigned bit = 0; bit < 8; bit++) value |= circuit[data[8 * byte + bit]].get(lane) << bit;
        buffer.rows[lane * buffer.length + offset_of(address) + byte] = value;
      }
    }
  }

  bool due(const std::deque<Burst> &queue) const {
    return !queue.empty() && now_ >= queue.front().due;
  }

  Burst accept(const char *address, const char *length) const {
    return {get(address) / beat_bytes_ * beat_bytes_, get(length) + 1, now_ + kLatency};
  }

  // Moves a queue on by a beat, and says whether that ended a burst.
  bool advance(std::deque<Burst> &queue) const {
    queue.front().address += beat_bytes_;
    if (--queue.front().beats_left) return false;
    queue.pop_front();
    return true;
  }

  // Drives the inputs and lets the logic settle. To repeat this changes nothing.
  void begin_cycle() {
    put("m_axi_arready", reads_.size() < kOutstanding);
    put("m_axi_awready", writes_.size() + responses_.size() < kOutstanding);
    put("m_axi_wready", due(writes_));
    put("m_axi_bvalid", due(responses_));
    put("m_axi_rvalid", due(reads_));
    if (due(reads_) && !beat_shown_) {
      const Burst &burst = reads_.front();
      put_bytes("m_axi_rdata", buffer_at(burst.address, 0), offset_of(burst.address));
      put("m_axi_rlast", burst.beats_left == 1);
      beat_shown_ = true;
    }
    if (!word_shown_ && entropy_taken_ < entropy_.length) {
      put_bytes("entropy_data_i", entropy_, entropy_taken_);
      word_shown_ = true;
    }
    put("entropy_valid_i", word_shown_);
    circuit.settle();
    const bool irq = get("irq_o");
    if (irq && !irq_) command_cycles = now_ - started_;
    irq_ = irq;
  }

  // Takes the handshakes, and gives the rising edge.
  void finish_cycle() {
    if (get("m_axi_arvalid") && get("m_axi_arready")) {
      reads_.push_back(accept("m_axi_araddr", "m_axi_arlen"));
    }
    if (get("m_axi_awvalid") && get("m_axi_awready")) {
      writes_.push_back(accept("m_axi_awaddr", "m_axi_awlen"));
    }
    if (get("m_axi_wready") && get("m_axi_wvalid")) {
      store_beat(writes_.front().address);
      if (advance(writes_)) responses_.push_back({0, 1, now_ + kLatency});
    }
    if (get("m_axi_bvalid") && get("m_axi_bready")) advance(responses_);
    if (beat_shown_ && get("m_axi_rready")) {
      beat_shown_ = false;
      advance(reads_);
    }
    if (word_shown_ && get("entropy_ready_o")) {
      word_shown_ = false;
      entropy_taken_ += sizeof(uint32_t);
    }
    for (uint32_t place : circuit.watched) log.push_back(circuit[place].get(0));
    circuit.clock(counting_ ? power_ : nullptr);
    now_++;
    if (!awaited.empty() && has_changed(awaited.front())) {
      awaited.pop_front();
      if ((ended = awaited.empty())) command_cycles = now_ - started_;
    }
  }

  bool has_changed(Field field) const {
    const size_t entry = circuit.watched.size();
    if (log.size() < 2 * entry) return false;
    const auto now = log.end() - entry + field.first;
    return !std::equal(now, now + field.width, now - entry);
  }

  std::vector<Buffer> buffers_;
  Buffer entropy_{};
  Power *power_ = nullptr;
  const uint32_t beat_bytes_ = circuit.signals.at("m_axi_wstrb").places.size();
  std::deque<Burst> reads_, writes_, responses_;
  uint64_t now_ = 0, started_ = 0;
  size_t entropy_taken_ = 0;
  bool counting_ = false, beat_shown_ = false, word_shown_ = false, irq_ = false;
};

Host &host_of(void *context) { return *static_cast<Host *>(context); }

uint32_t transport_read(void *context, uint32_t offset) {
  return host_of(context).guarded([&] { return host_of(context).read(offset); });
}

void transport_write(void *context, uint32_t offset, uint32_t value) {
  host_of(context).guarded([&] { return host_of(context).write(offset, value, value); });
}

bool transport_wait(void *context, uint32_t cycles) {
  return host_of(context).guarded([&] { return host_of(context).wait(cycles); });
}

bool transport_map(void *context, const void *data, size_t length, kyanite_direction,
                   uint32_t *address) {
  return host_of(context).map(data, length, address);
}

void transport_unmap(void *, uint32_t, size_t, kyanite_direction) {}

// Waits out the wipe after a call that went well, and keeps the cause of one that did not.
void finish(Host &host, kyanite_status status) {
  if (host.ended) return;
  if (status == KYANITE_OK) status = kyanite_wait_idle(&host.device);
  if (status != KYANITE_OK && host.fault.empty()) host.fault = kyanite_describe(status);
}

}  // namespace

// What a command left. It lasts until the next, and `fault` is empty if all went well.
struct kyanite_sliced_record {
  const char *fault;
  uint64_t command_cycles;
  size_t log_bytes;
  const uint8_t *log;
};

extern "C" {

// A circuit after its reset, with the driver started and those values in the EVALUATION registers
// of its even and its odd lanes.
void *kyanite_sliced_create(const uint32_t *program, uint32_t even, uint32_t odd) {
  Host *host = new Host(program);
  host->transport = {host,           transport_read, transport_write,
                     transport_wait, transport_map,  transport_unmap};
  const kyanite_status status = kyanite_init(&host->device, &host->transport);
  host->device.timeout_cycles = host->device.sign_timeout_cycles = kCommandTimeout;
  finish(*host, status);
  host->guarded([&] { return host->write(KYANITE_REG_EVALUATION, even, odd); });
  return host;
}

void kyanite_sliced_destroy(void *host) { delete &host_of(host); }

void kyanite_sliced_pin(void *host, uint32_t group) { host_of(host).circuit.pin(group); }

void kyanite_sliced_end_after(void *host, uint32_t first, uint32_t width) {
  host_of(host).awaited.push_back({first, width});
}

// `powers` is 2 or 4.
void *kyanite_sliced_create_power(uint32_t groups, unsigned powers) { return new Power(groups, powers); }

void kyanite_sliced_destroy_power(Power *power) { delete power; }

size_t kyanite_sliced_point_count(const Power *power) { return power->size(); }

void kyanite_sliced_copy_sums(const Power *power, uint32_t *points, uint64_t *sums) {
  power->copy(points, sums);
}

// Runs one of `kCommands`. The last of the buffers is the entropy. Its toggles go to `power`, if that
// is not null.
void kyanite_sliced_run(void *context, const char *command, uint32_t set, const Buffer *buffers,
                        size_t count, Power *power, unsigned traces, kyanite_sliced_record *record) {
  Host &host = host_of(context);
  if (power) power->begin(traces);
  host.prepare({buffers, buffers + count - 1}, buffers[count - 1], power);
  const auto call = [&] { return kCommands.at(command)(&host.device, set, buffers); };
  finish(host, host.guarded(call));
  *record = {host.fault.c_str(), host.command_cycles, host.log.size(), host.log.data()};
}
}
