// What is kept of the run without a fault, so that a faulty run can be cut short.
//
// Both shortcuts are exact. A run that has the golden run's registers and host, and its value in
// each RAM word that is yet to be used, has its future too. And until a RAM word is used, a fault
// in it changes nothing else.
#pragma once

#include <algorithm>
#include <optional>

#include "script.h"

// Where one model keeps its state.
class Layout {
 public:
  struct Ram {
    Signal array, write, write_address, read, read_address;
  };

  std::vector<Ram> rams;

  Layout(const Signals &signals, const Script &script) {
    const auto named = [&](const std::string &path) { return signals.named(path); };
    for (const RamNames &r : script.rams) {
      rams.push_back({named(r.array), named(r.write), named(r.write_address), named(r.read),
                      named(r.read_address)});
    }
    std::map<const uint8_t *, size_t> registers;
    for (const auto &[name, signal] : signals) {
      if (!ram_of(signal)) registers[signal.data] = signal.bytes();
    }
    for (const auto &[data, bytes] : registers) {
      if (spans_.empty() || spans_.back().second != data) spans_.emplace_back(data, data);
      spans_.back().second += bytes;
    }
  }

  std::optional<uint32_t> ram_of(const Signal &signal) const {
    for (uint32_t ram = 0; ram < rams.size(); ram++) {
      if (rams[ram].array.data == signal.data) return ram;
    }
    return std::nullopt;
  }

  // Of the registers and the host.
  uint64_t fingerprint(const Host &host) const {
    uint64_t hash = host.history;
    for (const auto &[begin, end] : spans_) hash = mix(hash, begin, end - begin);
    return hash;
  }

 private:
  std::vector<std::pair<const uint8_t *, const uint8_t *>> spans_;
};

// Cycles count from the start of the command under test, and go on through those after it.
class Golden {
 public:
  static constexpr uint64_t kCyclesPerFingerprint = 8;

  uint64_t tested_cycles = 0, all_cycles = 0;

  void before_cycle(uint64_t cycle, const Layout &layout, const Host &host) {
    if (cycle % kCyclesPerFingerprint == 0) fingerprints_.push_back(layout.fingerprint(host));
    all_cycles = cycle + 1;
  }

  void before_edge(uint32_t cycle, const Layout &layout) {
    written_.resize(layout.rams.size());
    for (uint32_t ram = 0; ram < layout.rams.size(); ram++) {
      const Layout::Ram &r = layout.rams[ram];
      written_[ram].resize(r.array.words);
      if (r.read.value()) use(cycle, ram, r.array, r.read_address.value());
      const uint32_t parts = r.write.value(), word = r.write_address.value();
      if (parts != (uint64_t{1} << r.write.width) - 1) {
        if (parts) use(cycle, ram, r.array, word);  // The rest of the word lives on.
      } else if (word < r.array.words) {
        written_[ram][word] = cycle + 1;
      }
    }
  }

  bool has_fingerprint(uint64_t cycle, const Layout &layout, const Host &host) const {
    const uint64_t index = cycle / kCyclesPerFingerprint;
    return index < fingerprints_.size() && fingerprints_[index] == layout.fingerprint(host);
  }

  // When the value that a word has as `cycle` begins is first used, if ever.
  std::optional<uint64_t> first_use(uint64_t cycle, uint32_t ram, uint32_t word) const {
    return first(cycle, [&](const Use &use) { return use.ram == ram && use.word == word; });
  }

  // The same for any of the words in which another model's RAMs differ from this run's.
  std::optional<uint64_t> first_wrong_use(uint64_t cycle, const Layout &layout) const {
    return first(cycle, [&](const Use &use) {
      return layout.rams[use.ram].array.hash(use.word) != use.hash;
    });
  }

 private:
  struct Use {
    uint32_t cycle, since, ram, word;  // The word has held this value since that cycle began.
    uint64_t hash;
  };

  void use(uint32_t cycle, uint32_t ram, const Signal &array, uint32_t word) {
    if (word >= array.words) return;
    uses_.push_back({cycle, written_[ram][word], ram, word, array.hash(word)});
  }

  template <typename Test>
  std::optional<uint64_t> first(uint64_t cycle, Test test) const {
    const auto is_past = [&](const Use &use) { return use.cycle < cycle; };
    for (auto use = std::partition_point(uses_.begin(), uses_.end(), is_past); use != uses_.end();
         ++use) {
      if (use->since <= cycle && test(*use)) return use->cycle;
    }
    return std::nullopt;
  }

  std::vector<uint64_t> fingerprints_;
  std::vector<Use> uses_;
  std::vector<std::vector<uint32_t>> written_;
};
