// Counts the toggles of each group in each lane, and sums the powers of those counts by class.
//
// Each half of the lanes is a class. A count stays in binary, a plane of lanes for each digit. Any
// power of it is a weighted sum of products of digits, so the sums need only population counts.
#pragma once

#include <array>
#include <vector>

#include "lanes.h"

class Power {
 public:
  static constexpr unsigned kMaxPowers = 4;

  // For each point at which anything toggled, in rising order: cycle * (groups + 1) + group. The
  // last group is the total.
  std::vector<uint32_t> points;
  // For each point, class and power from 1 up, modulo 2^64.
  std::vector<uint64_t> sums;

  // Only the first `traces` lanes of each class count.
  Power(uint32_t groups, unsigned powers, unsigned traces) : groups_(groups), powers_(powers) {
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
    for (unsigned lane = 0; lane < kLanes; lane++) {
      products_[0].flip(lane, lane % (kLanes / 2) < traces);
    }
  }

  // Groups come in rising order within a cycle. This overwrites `toggles`.
  void add(uint32_t group, Lanes *toggles, size_t count, bool in_total = true) {
    Lanes planes[kPlanes];
    unsigned used = 0;
    for (; count; used++) planes[used] = compress(toggles, count);
    while (used && !planes[used - 1].any()) used--;
    for (unsigned at = 0; in_total && at < used; at++) total_[at].push_back(planes[at]);
    record(group, planes, used);
  }

  void end_cycle() {
    Lanes planes[kPlanes];
    unsigned used = 0;
    for (; used < kPlanes && !total_[used].empty(); used++) {
      std::vector<Lanes> &column = total_[used];
      size_t carries = column.size();
      planes[used] = compress(column.data(), carries);
      total_[used + 1].insert(total_[used + 1].end(), column.begin(), column.begin() + carries);
      column.clear();
    }
    record(groups_, planes, used);
    cycle_++;
  }

 private:
  static constexpr unsigned kPlanes = 20;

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

  // Returns the lowest digit of the sum of `bits`, and leaves the carries in their place.
  static Lanes compress(Lanes *bits, size_t &count) {
    size_t next = count % 2, carries = 0;
    Lanes sum = next ? bits[0] : Lanes{};
    for (; next < count; next += 2) {
      const Lanes a = bits[next], b = bits[next + 1], half_sum = sum ^ a;
      bits[carries++] = (sum & a) | (half_sum & b);
      sum = half_sum ^ b;
    }
    count = carries;
    return sum;
  }

  void record(uint32_t group, const Lanes *planes, unsigned used) {
    if (!used) return;
    points.push_back(cycle_ * (groups_ + 1) + group);
    powers_ == kMaxPowers ? sum_powers<kMaxPowers>(planes, used) : sum_powers<2>(planes, used);
  }

  template <unsigned Powers>
  void sum_powers(const Lanes *planes, unsigned used) {
    uint64_t result[2 * Powers] = {};
    for (size_t index = 1, end = terms_below_[used]; index < end; index++) {
      const Term &term = terms_[index];
      const Lanes product = products_[index] = products_[term.parent] & planes[term.plane];
      const uint64_t first = product.count(0), second = product.count(1);
      for (unsigned power = 0; power < Powers; power++) {
        result[power] += term.weights[power] * first;
        result[Powers + power] += term.weights[power] * second;
      }
    }
    sums.insert(sums.end(), result, result + 2 * Powers);
  }

  const uint32_t groups_;
  const unsigned powers_;
  uint32_t cycle_ = 0;
  std::vector<Term> terms_;
  std::array<size_t, kPlanes + 1> terms_below_{};  // How many terms use only the planes below.
  std::vector<Lanes> products_;                    // The empty product marks the lanes that count.
  std::array<std::vector<Lanes>, kPlanes + 1> total_;
};
