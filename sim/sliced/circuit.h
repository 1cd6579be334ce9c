// Runs the program that src/kyanite/_lab/leakage/schedule.py makes of a netlist, in every lane at once.
//
// Values live in numbered places. The logic is cut into steps, in an order in which each follows its
// inputs. Gates that feed only one word of flip-flops run when that is clocked. A step or a word runs
// only if something that it reads has changed in some lane.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "block.h"
#include "lanes.h"
#include "power.h"

// A port of the top, or a wire that is watched. Only an input has readers.
struct Signal {
  List places, readers;
};

class Circuit {
 public:
  std::map<std::string, Signal> signals;
  List watched;

  explicit Circuit(const uint32_t *program) : next_(program) {
    scratch_ = number();
    places_.resize(scratch_ + number());
    places_[1] = Lanes::all(true);
    for (uint32_t count = number(); count > 0; count--) {
      steps_.push_back({block(), number(), list(), list()});
    }
    memories_.resize(number());
    for (Memory &memory : memories_) {
      memory = {number(), number(), list(), {}};
      for (uint32_t bit : list()) memory.cells.push_back(Lanes::all(bit));
      memory.cells.resize(size_t{memory.width} * memory.depth);
      toggles_.resize(std::max<size_t>(toggles_.size(), memory.width));
    }
    writes_.resize(number());
    for (WritePort &port : writes_) port = {number(), number(), list(), list(), list(), list()};
    for (uint32_t count = number(); count > 0; count--) {
      words_.push_back({block(), number(), number() != 0, list()});
    }
    for (uint32_t count = number(); count > 0; count--) {
      const List name = list();
      signals[std::string(name.begin(), name.end())] = {list(), list()};
    }
    watched = list();
    stale_ = first_bits(steps_.size());
    for (uint64_t word : first_bits(words_.size())) stale_.push_back(word);
  }

  // Every lane goes on with the value that lane 0 has in the word that begins with this group,
  // which the total then leaves out.
  void pin(uint32_t group) {
    for (Word &word : words_) word.pinned |= word.group == group;
  }

  const Lanes &operator[](uint32_t place) const { return places_[place]; }

  void drive(const Signal &input, unsigned bit, const Lanes &value) {
    Lanes &place = places_[input.places[bit]];
    if ((place ^ value).any()) wake(input.readers);
    place = value;
  }

  // Brings the logic up to date with the inputs and the registers.
  void settle() {
    each_bit(stale_.data(), step_words(), [&](size_t index) {
      Step &step = steps_[index];
      if (step.memory == kNoMemory ? evaluate(step) : read(step)) wake(step.readers);
    });
  }

  // The rising edge, after `settle`. Its toggles go to `power`, if that is not null.
  void clock(Power *power) {
    for (const WritePort &port : writes_) write(port, power);
    // What changes now wakes its readers for the next edge.
    due_.clear();
    each_bit(&stale_[step_words()], stale_.size() - step_words(),
             [&](size_t index) { due_.push_back(&words_[index]); });
    for (size_t at = 0; at < due_.size(); at++) {
      if (at + 2 < due_.size()) prefetch(due_[at + 2], 1);
      if (at + 1 < due_.size()) due_[at + 1]->next.prefetch_last_used(places_.data());
      clock(*due_[at], power);
    }
    for (const auto &[place, value] : late_) *place = value;
    late_.clear();
    if (power) power->end_cycle();
  }

 private:
  static constexpr uint32_t kNoMemory = UINT32_MAX, kWordBits = 64, kGroupBits = 16;

  // Some gates, or a read of `memory` into the block's targets.
  struct Step {
    Block block;
    uint32_t memory;
    List address, readers;
  };

  struct Memory {
    uint32_t width, depth;
    List readers;
    std::vector<Lanes> cells;
  };

  // The cells that it changes are counted in the groups from `group` on.
  struct WritePort {
    uint32_t memory, group;
    List address, enable, data, distinct_enables;
  };

  // Flip-flops, which are the targets of `next`. A bus has some too, which only remember its value.
  // Their toggles are counted in the groups from `group` on. If a later word reads them, they are
  // `late`, and change only once all words have been clocked.
  struct Word {
    Block next;
    uint32_t group;
    bool late;
    List readers;
    bool pinned = false;
  };

  uint32_t number() { return *next_++; }
  Block block() { return {list(), list(), list(), number(), scratch_}; }
  List list() {
    const uint32_t length = number();
    next_ += length;
    return List(next_ - length, next_);
  }

  static std::vector<uint64_t> first_bits(size_t count) {
    std::vector<uint64_t> words(count / 64, UINT64_MAX);
    if (count % 64) words.push_back((uint64_t{1} << count % 64) - 1);
    return words;
  }

  size_t step_words() const { return (steps_.size() + 63) / 64; }

  void wake(const List &readers) {
    for (uint32_t reader : readers) stale_[reader / 64] |= uint64_t{1} << reader % 64;
  }

  bool evaluate(Step &step) {
    Lanes *const places = places_.data(), *result = step.block.targets(places), changed{};
    for (uint32_t offset : step.block.run(places).results) {
      const Lanes value = Block::at(places, offset);
      changed = changed | (value ^ *result);
      *result++ = value;
    }
    return changed.any();
  }

  void clock(Word &word, Power *power) {
    Lanes *const places = places_.data(), *const state = word.next.targets(places), changed{};
    Lanes *const toggles = toggles_.data();
    const Code &code = word.next.run(places);
    if (code.holds) return;
    const uint32_t *const next = code.results.data();
    const size_t width = code.results.size();
    const bool at_once = !word.late && !word.pinned && !code.reads_targets;
    for (size_t bit = 0; bit < width; bit++) {
      const Lanes value = Block::at(places, next[bit]), toggle = value ^ state[bit];
      changed = changed | toggle;
      toggles[bit] = toggle;
      if (at_once) state[bit] = value;
    }
    if (!changed.any()) return;
    if (word.late || word.pinned) {
      for (size_t bit = 0; bit < width; bit++) {
        const Lanes value = state[bit] ^ toggles[bit];
        late_.emplace_back(state + bit, word.pinned ? Lanes::all(value.get(0)) : value);
      }
    } else if (!at_once) {
      for (size_t bit = 0; bit < width; bit++) state[bit] = state[bit] ^ toggles[bit];
    }
    wake(word.readers);
    if (power) count(*power, word.group, width, !word.pinned);
  }

  // Calls `action` with each word that one of `lanes` addresses, and with the lanes that do.
  template <typename Action>
  void each_word(Memory &memory, const List &address, Lanes lanes, Action action) {
    while (lanes.any()) {
      const unsigned leader = lanes.first();
      Lanes alike = lanes;
      uint64_t row = 0;
      for (size_t bit = 0; bit < address.size(); bit++) {
        const Lanes &wire = places_[address[bit]];
        row |= uint64_t{wire.get(leader)} << bit;
        alike = alike & (wire ^ Lanes::all(!wire.get(leader)));
      }
      if (row < memory.depth) action(&memory.cells[row * memory.width], alike);
      lanes = lanes ^ alike;
    }
  }

  bool read(const Step &step) {
    Memory &memory = memories_[step.memory];
    const uint32_t width = memory.width;
    Lanes *const value = toggles_.data(), *const result = step.block.targets(places_.data());
    Lanes changed{};
    std::fill_n(value, width, Lanes{});
    each_word(memory, step.address, Lanes::all(true), [&](const Lanes *word, Lanes lanes) {
      for (uint32_t bit = 0; bit < width; bit++) value[bit] = value[bit] | (word[bit] & lanes);
    });
    for (uint32_t bit = 0; bit < width; bit++) {
      changed = changed | (value[bit] ^ result[bit]);
      result[bit] = value[bit];
    }
    return changed.any();
  }

  void write(const WritePort &port, Power *power) {
    Lanes enabled{};
    for (uint32_t place : port.distinct_enables) enabled = enabled | places_[place];
    if (!enabled.any()) return;
    Memory &memory = memories_[port.memory];
    const uint32_t width = memory.width;
    std::fill_n(toggles_.data(), width, Lanes{});
    each_word(memory, port.address, enabled, [&](Lanes *word, Lanes lanes) {
      for (uint32_t bit = 0; bit < width; bit++) {
        const Lanes toggle = (word[bit] ^ places_[port.data[bit]]) & places_[port.enable[bit]] & lanes;
        word[bit] = word[bit] ^ toggle;
        toggles_[bit] = toggles_[bit] | toggle;
      }
    });
    wake(memory.readers);
    if (power) count(*power, port.group, width, true);
  }

  // Hands the first `width` of `toggles_` over, as the groups from `group` on.
  void count(Power &power, uint32_t group, uint32_t width, bool in_total) {
    for (uint32_t bit = 0; bit < width; bit += kGroupBits) {
      power.add(group++, &toggles_[bit], std::min(kGroupBits, width - bit), in_total);
    }
  }

  const uint32_t *next_;  // Only while the program is being read.
  std::vector<Lanes> places_, toggles_{kWordBits};
  std::vector<std::pair<Lanes *, Lanes>> late_;
  std::vector<Step> steps_;
  std::vector<Memory> memories_;
  std::vector<WritePort> writes_;
  std::vector<Word> words_;
  uint32_t scratch_;
  std::vector<uint64_t> stale_;  // A bit for each step and, from the next element, for each word.
  std::vector<Word *> due_;
};
