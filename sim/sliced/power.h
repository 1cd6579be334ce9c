// Counts the toggles of each group in each lane, and sums the powers of those counts by class.
//
// Each half of the lanes is a class. A count stays in binary, a plane of lanes for each digit. Any
// power of it is a weighted sum of products of digits, so the sums need only population counts.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "lanes.h"

class Power {
 public:
  static constexpr unsigned kMaxPowers = 4;

  Power(uint32_t groups, unsigned powers)
      : groups_(groups), powers_(powers), fresh_((groups + 1) * 2 * powers), seen_(groups / 64 + 1) {
    terms_.push_back({});
    for (unsigned plane = 0; plane < kPlanes; plane++) {
      terms_below_[plane] = terms_.size();
      for (uint32_t parent = 0; parent < terms_below_[plane]; parent++) {
        const uint32_t digits = terms_[parent].digits | 1u << plane;
        if (unsigned(__builtin_popcount(digits)) <= powers) {
          terms_.push_back({digits, parent, plane, weights(digits)});
        }
      }
    }
    terms_below_[kPlanes] = terms_.size();
    products_.resize(terms_.size());
  }

  // The sums of one more command will be added. Only the first `traces` lanes of each class count.
  void begin(unsigned traces) {
    cycle_ = 0;
    products_[0] = {};
    for (unsigned lane = 0; lane < kLanes; lane++) {
      products_[0].flip(lane, lane % (kLanes / 2) < traces);
    }
  }

  // A group comes at most once in a cycle, with up to 16 toggles. This overwrites them.
  void add(uint32_t group, Lanes *toggles, size_t count, bool in_total) {
    Lanes planes[kGroupPlanes] = {};
    if (count == 16) {
      count_sixteen(toggles, planes);
    } else {
      for (unsigned at = 0; count; at++) planes[at] = compress(toggles, count);
    }
    if (!(planes[0] | planes[1] | planes[2] | planes[3] | planes[4]).any()) return;
    if (in_total) add_to<kGroupPlanes, kRecentPlanes>(planes, recent_);
    if (++recent_groups_ == kRecentGroups) carry_recent();
    if (powers_ == 2) {
      sum_squares(planes, record(group));
    } else {
      sum_powers(planes, kGroupPlanes, record(group));
    }
  }

  void end_cycle() {
    carry_recent();
    unsigned used = kPlanes;
    while (used && !total_[used - 1].any()) used--;
    if (used) sum_powers(total_, used, record(groups_));
    std::fill_n(total_, kPlanes, Lanes{});
    if (cycles_.size() == cycle_) cycles_.emplace_back();
    merge(cycles_[cycle_++]);
  }

  // At how many points anything has toggled.
  size_t size() const {
    size_t points = 0;
    for (const Cycle &cycle : cycles_) points += cycle.groups.size();
    return points;
  }

  // Those points in rising order, as cycle * (groups + 1) + group, where the last group is the total.
  // And their sums, for each class and each power from 1 up, modulo 2^64.
  void copy(uint32_t *points, uint64_t *sums) const {
    uint32_t first = 0;
    for (const Cycle &cycle : cycles_) {
      for (uint32_t group : cycle.groups) *points++ = first + group;
      sums = std::copy(cycle.sums.begin(), cycle.sums.end(), sums);
      first += groups_ + 1;
    }
  }

 private:
  static constexpr unsigned kPlanes = 20, kGroupPlanes = 5;
  // A few groups are added up first, which spares most carries their way through the whole total.
  static constexpr unsigned kRecentGroups = 15, kRecentPlanes = 8;

  struct Cycle {
    std::vector<uint32_t> groups;
    std::vector<uint64_t> sums;
  };

  using Weights = std::array<uint64_t, kMaxPowers>;

  // The product of some digits: that of term `parent`, times one more plane.
  struct Term {
    uint32_t digits, parent, plane;
    Weights weights;
  };

  // The coefficient of that product in each power of the count, by Moebius inversion.
  static Weights weights(uint32_t digits) {
    Weights result{};
    for (uint32_t value = digits; value; value = (value - 1) & digits) {
      uint64_t power = __builtin_parity(digits ^ value) ? -1 : 1;
      for (uint64_t &weight : result) weight += power *= value;
    }
    return result;
  }

  // A full adder, which returns the carry.
  static Lanes add_bits(Lanes &sum, const Lanes &a, const Lanes &b) {
    const Lanes half_sum = a ^ b, carry = (a & b) | (half_sum & sum);
    sum = sum ^ half_sum;
    return carry;
  }

  // Returns the lowest digit of the sum of `bits`, and leaves the carries in their place.
  static Lanes compress(Lanes *bits, size_t &count) {
    size_t next = count % 2, carries = 0;
    Lanes sum = next ? bits[0] : Lanes{};
    for (; next < count; next += 2) bits[carries++] = add_bits(sum, bits[next], bits[next + 1]);
    count = carries;
    return sum;
  }

  // Adds 2^Level bits to the digits below that level, and returns the carry.
  template <unsigned Level>
  [[gnu::always_inline]] static Lanes add_tree(const Lanes *bits, Lanes *digits) {
    if constexpr (Level == 0) {
      return *bits;
    } else {
      const Lanes first = add_tree<Level - 1>(bits, digits);
      const Lanes second = add_tree<Level - 1>(bits + (1 << (Level - 1)), digits);
      return add_bits(digits[Level - 1], first, second);
    }
  }

  static void count_sixteen(const Lanes *bits, Lanes *planes) { planes[4] = add_tree<4>(bits, planes); }

  template <unsigned Width, unsigned SumWidth>
  static void add_to(const Lanes *addend, Lanes *sum) {
    Lanes carry{};
#pragma GCC unroll 20
    for (unsigned at = 0; at < SumWidth; at++) {
      carry = add_bits(sum[at], at < Width ? addend[at] : Lanes{}, carry);
    }
  }

  void carry_recent() {
    add_to<kRecentPlanes, kPlanes>(recent_, total_);
    std::fill_n(recent_, kRecentPlanes, Lanes{});
    recent_groups_ = 0;
  }

  // Where this cycle's sums of a group go.
  uint64_t *record(uint32_t group) {
    seen_[group / 64] |= uint64_t{1} << group % 64;
    return &fresh_[group * 2 * powers_];
  }

  void sum_powers(const Lanes *planes, unsigned used, uint64_t *sums) {
    std::fill_n(sums, 2 * powers_, 0);
    for (size_t index = 1, end = terms_below_[used]; index < end; index++) {
      const Term &term = terms_[index];
      const Lanes product = products_[index] = products_[term.parent] & planes[term.plane];
      const uint64_t first = product.count(0), second = product.count(1);
      for (unsigned power = 0; power < powers_; power++) {
        sums[power] += term.weights[power] * first;
        sums[powers_ + power] += term.weights[power] * second;
      }
    }
  }

  // The same for two powers of one group, which is most of the work. Its count is at most 16.
  // No word waits for another's sum, so a compiler can count the ones of a whole vector at once.
  void sum_squares(const Lanes *planes, uint64_t *sums) const {
    const auto ones = [](uint64_t word) -> uint64_t { return __builtin_popcountll(word); };
    uint64_t both[kLaneWords];  // The squares' sum, above the counts'.
#pragma GCC unroll 1
    for (unsigned index = 0; index < kLaneWords; index++) {
      const auto digit = [&](unsigned at) { return planes[at].word(index) & products_[0].word(index); };
      const uint64_t a = digit(0), b = digit(1), c = digit(2), d = digit(3), full = digit(4);
      const uint64_t counts = ones(a) + 2 * ones(b) + 4 * ones(c) + 8 * ones(d) + 16 * ones(full);
      uint64_t squares = ones(a) + 4 * (ones(b) + ones(a & b)) + 8 * ones(a & c);
      squares += 16 * (ones(c) + ones(a & d) + ones(b & c)) + 32 * ones(b & d);
      squares += 64 * (ones(d) + ones(c & d)) + 256 * ones(full);
      both[index] = squares << 32 | counts;
    }
    for (unsigned side = 0; side < 2; side++) {
      const uint64_t *const half = both + kLaneWords / 2 * side;
      const uint64_t sum = half[0] + half[1] + half[2] + half[3];
      sums[2 * side] = uint32_t(sum), sums[2 * side + 1] = sum >> 32;
    }
  }

  // Adds this cycle's sums to those of the earlier commands, which mostly had the same points.
  void merge(Cycle &cycle) {
    const size_t width = 2 * powers_;
    const uint64_t *earlier = cycle.sums.data();
    for (uint32_t group : cycle.groups) {
      uint64_t *const sums = record(group);
      for (size_t at = 0; at < width; at++) sums[at] += *earlier++;
    }
    size_t count = 0;
    for (uint64_t word : seen_) count += __builtin_popcountll(word);
    cycle.groups.reserve(count), cycle.groups.resize(count);
    cycle.sums.reserve(count * width), cycle.sums.resize(count * width);
    uint32_t *groups = cycle.groups.data();
    uint64_t *sums = cycle.sums.data();
    each_bit(seen_.data(), seen_.size(), [&](size_t group) {
      *groups++ = group;
      for (size_t at = 0; at < width; at++) *sums++ = std::exchange(fresh_[group * width + at], 0);
    });
  }

  const uint32_t groups_;
  const unsigned powers_;
  uint32_t cycle_ = 0, recent_groups_ = 0;
  std::vector<uint64_t> fresh_, seen_;  // This cycle's sums by group, and a bit for each that has any.
  std::vector<Cycle> cycles_;
  std::vector<Term> terms_;
  std::array<size_t, kPlanes + 1> terms_below_{};  // How many terms use only the planes below.
  std::vector<Lanes> products_;                    // The empty product marks the lanes that count.
  Lanes recent_[kRecentPlanes] = {}, total_[kPlanes] = {};
};
