// One run of a script's commands through the driver, and the report of what the core released.
#pragma once

#include <array>
#include <cinttypes>
#include <cstdio>

#include "golden.h"
#include "kyanite_keys.h"

// Times each pause in the masks, once they should be moving: while they are zero, or the same.
class MaskWatch {
 public:
  std::vector<uint32_t> pauses;

  MaskWatch(const Signals &signals, const Script &script)
      : masks_(signals.named(script.masks)),
        ready_(signals.named(script.masks_ready)),
        clear_(signals.named(script.masks_clear)),
        before_(masks_.bytes()) {}

  // Whether they pause in this cycle.
  bool sample() {
    const bool zero = std::all_of(masks_.data, masks_.at(1), [](uint8_t byte) { return !byte; });
    const bool moved = !zero && !std::equal(before_.begin(), before_.end(), masks_.data);
    std::copy_n(masks_.data, before_.size(), before_.begin());
    // The generator is still ready in the cycle after it was cleared.
    due_ = !clear_.value() && (due_ || (ready_.value() && !cleared_));
    cleared_ = clear_.value();
    if (!due_ || moved) return pausing_ = false;
    if (!pausing_) pauses.push_back(0);
    pauses.back()++;
    return pausing_ = true;
  }

 private:
  const Signal masks_, ready_, clear_;
  std::vector<uint8_t> before_;
  bool due_ = false, cleared_ = false, pausing_ = false;
};

class Run {
 public:
  Host host;
  const Layout layout;
  bool testing = false;  // The command under test has begun, and has yet to end.

  explicit Run(const Script &script)
      : host(script.memory), layout(host.signals, script), script_(script) {
    if (!script.masks.empty()) masks_.emplace(host.signals, script);
  }

  // The hooks are the host's. They begin with the command under test, and are given its cycle.
  template <typename BeforeCycle, typename BeforeEdge>
  void perform(BeforeCycle before_cycle, BeforeEdge before_edge) {
    kyanite_device device;
    if (kyanite_init(&device, &host.transport) != KYANITE_OK) throw std::runtime_error("no core");
    kyanite_wait_idle(&device);
    for (const Command &command : script_.commands) {
      testing = &command == &script_.commands[script_.tested];
      if (testing) {
        host.before_cycle = [&, start = host.now] { before_cycle(cycle_ = host.now - start); };
        host.before_edge = [&] {
          // So a run with other pauses than the golden run's never rejoins that.
          if (masks_ && masks_->sample()) host.history = mix(host.history, cycle_);
          before_edge(cycle_);
        };
      }
      const kyanite_request request = command.request(host.memory.data());
      statuses_.push_back(kyanite_run(&device, &request));
      kyanite_wait_idle(&device);
    }
    testing = false;
    for (kyanite_slot slot = 0; slot < kyanite_slot_count(&device); slot++) {
      kyanite_slot_state state;
      if (kyanite_slot_query(&device, slot, &state) != KYANITE_OK) break;
      slots_.push_back(state);
    }
  }

  // One line of JSON. A run that has `rejoined` the golden one releases what that does.
  void report(size_t number, bool rejoined, uint64_t simulated) const {
    std::printf("{\"number\":%zu,\"simulated\":%" PRIu64, number, simulated);
    if (!rejoined) {
      std::printf(",\"hung\":%d,\"alerted\":%d", host.gives_up, host.alerted);
      print_list("pauses", masks_ ? masks_->pauses : std::vector<uint32_t>(),
                 [](uint32_t cycles) { std::printf("%u", cycles); });
      print_list("statuses", statuses_, [](int status) { std::printf("%d", status); });
      print_list("slots", slots_, [](const kyanite_slot_state &state) {
        std::printf("[%d,%u,%u]", static_cast<int>(state.contents), state.set, state.rights);
      });
      print_list("writes", host.writes, [](const Written &written) {
        std::printf("[%" PRIu64 ",\"%s\"]", written.address, hex(written.bytes).c_str());
      });
    }
    std::puts("}");
  }

  template <typename Items, typename Print>
  static void print_list(const char *key, const Items &items, Print print) {
    std::printf(",\"%s\":[", key);
    for (const auto &item : items) {
      if (&item != &items.front()) std::putchar(',');
      print(item);
    }
    std::putchar(']');
  }

 private:
  static std::string hex(const std::vector<uint8_t> &bytes) {
    constexpr char kDigits[] = "0123456789abcdef";
    std::string text;
    for (const uint8_t byte : bytes) text += {kDigits[byte >> 4], kDigits[byte & 15]};
    return text;
  }

  const Script &script_;
  std::optional<MaskWatch> masks_;
  uint64_t cycle_ = 0;
  std::vector<int> statuses_;
  std::vector<kyanite_slot_state> slots_;
};
