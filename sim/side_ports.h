// What is wired to the core beside its buses: the entropy source, both sideload ports, the zeroize
// pin and the alert. The K-163 processor has none of them, and then nothing here touches the top.
#pragma once

#include <array>
#include <type_traits>

#include "dma_port.h"

template <typename Top, typename = void>
constexpr bool kHasSidePorts = false;
template <typename Top>
constexpr bool kHasSidePorts<Top, std::void_t<decltype(std::declval<Top>().zeroize_i)>> = true;

// The sideload ports of a masked core are twice as wide.
template <typename Top>
constexpr size_t shares_of() {
  if constexpr (kHasSidePorts<Top>) {
    return sizeof(std::declval<Top>().sideload_out_data_o) / KYANITE_SIM_SECRET_BYTES;
  }
  return 1;
}

template <typename Top>
class SidePorts {
 public:
  using Seed = std::array<uint8_t, shares_of<Top>() * KYANITE_SIM_SEED_BYTES>;
  using Secret = std::array<uint8_t, shares_of<Top>() * KYANITE_SIM_SECRET_BYTES>;

  std::optional<Seed> seed;      // On offer at the sideload input.
  std::optional<Secret> secret;  // Taken from the sideload output in the last cycle.
  bool wants_secret = false;
  uint32_t words_taken = 0;

  explicit SidePorts(Top &top) : top_(top) {}

  void configure(const kyanite_sim_bus &bus) {
    dice_.seed(bus.seed, bus.stall_percent);
    scripted_ = bus.entropy != nullptr;
    script_.assign(scripted_ ? bus.entropy_bytes / sizeof(uint32_t) : 0, 0);
    if (!script_.empty()) std::memcpy(script_.data(), bus.entropy, 4 * script_.size());
    word_.reset();
    words_taken = 0;
  }

  void reset() {
    seed.reset();
    word_.reset();
    wants_secret = wants_word_ = false;
    zeroize(0, 0);
    drive(0);
  }

  void zeroize(uint64_t from, uint32_t cycles) {
    zeroize_from_ = from;
    zeroize_until_ = from + cycles;
  }

  bool alert() const {
    if constexpr (kHasSidePorts<Top>) return top_.alert_o;
    return false;
  }

  void drive([[maybe_unused]] uint64_t now) {
    if constexpr (kHasSidePorts<Top>) {
      if (!word_) word_ = next_word();
      top_.zeroize_i = now >= zeroize_from_ && now < zeroize_until_;
      top_.entropy_valid_i = word_.has_value();
      top_.entropy_data_i = word_.value_or(kIdleWord);
      top_.sideload_in_valid_i = seed.has_value();
      std::memcpy(top_.sideload_in_data_i.data(), (seed ? *seed : kNoSeed).data(), sizeof(Seed));
      top_.sideload_out_ready_i = wants_secret;
    }
  }

  void sample() {
    if constexpr (kHasSidePorts<Top>) {
      wants_word_ = top_.entropy_ready_o && !word_;
      if (top_.entropy_ready_o && word_) {
        word_.reset();
        words_taken++;
      }
      if (top_.sideload_in_ready_o) seed.reset();
      if (wants_secret && top_.sideload_out_valid_o) {
        std::memcpy(secret.emplace().data(), top_.sideload_out_data_o.data(), sizeof(Secret));
      }
    }
  }

 private:
  static constexpr uint32_t kIdleWord = 0xDEADBEEF;
  static constexpr Seed kNoSeed{};

  // The system's words come only on demand, so that a run which uses none is repeatable.
  std::optional<uint32_t> next_word() {
    if (!(scripted_ ? words_taken < script_.size() : wants_word_) || dice_.stall()) return {};
    if (scripted_) return script_[words_taken];
    if (!system_) system_.emplace("/dev/urandom");
    return (*system_)();
  }

  Top &top_;
  Dice dice_;
  std::optional<std::random_device> system_;
  std::vector<uint32_t> script_;
  std::optional<uint32_t> word_;
  bool scripted_ = false, wants_word_ = false;
  uint64_t zeroize_from_ = 0, zeroize_until_ = 0;
};
