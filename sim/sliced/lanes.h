// One wire in 512 simulations at once: bit i belongs to lane i.
#pragma once

#include <cstddef>
#include <cstdint>

// Compilers spill a vector that is wider than the machine's, so the lanes may come in two parts.
#ifdef __AVX512F__
#include <immintrin.h>
using LanePart = uint64_t __attribute__((vector_size(64)));
inline bool any_set(LanePart part) { return _mm512_test_epi64_mask(__m512i(part), __m512i(part)); }
#else
using LanePart = uint64_t __attribute__((vector_size(32)));
inline bool any_set(const LanePart &part) { return part[0] | part[1] | part[2] | part[3]; }
#endif

constexpr unsigned kLanes = 512, kLaneWords = kLanes / 64;

struct alignas(64) Lanes {
  static constexpr unsigned kParts = kLanes / 8 / sizeof(LanePart);
  LanePart part[kParts];

  static Lanes all(bool bit) { return filled(-uint64_t{bit}); }
  static Lanes alternating(bool even, bool odd) { return filled(UINT64_MAX / 3 * (even + 2u * odd)); }

  Lanes operator&(const Lanes &b) const { return of(low() & b.low(), high() & b.high()); }
  Lanes operator|(const Lanes &b) const { return of(low() | b.low(), high() | b.high()); }
  Lanes operator^(const Lanes &b) const { return of(low() ^ b.low(), high() ^ b.high()); }

  bool any() const { return any_set(low() | high()); }
  bool uniform() const { return !(*this ^ all(get(0))).any(); }

  uint64_t word(unsigned index) const { return reinterpret_cast<const uint64_t *>(part)[index]; }
  bool get(unsigned lane) const { return word(lane / 64) >> lane % 64 & 1; }
  void flip(unsigned lane, bool bit) {
    reinterpret_cast<uint64_t *>(part)[lane / 64] ^= uint64_t{bit} << lane % 64;
  }

  // The lowest lane that is set. There must be one.
  unsigned first() const {
    unsigned index = 0;
    while (!word(index)) index++;
    return 64 * index + __builtin_ctzll(word(index));
  }

  // How many lanes are set in one half.
  uint64_t count(unsigned half) const {
    const auto ones = [&](unsigned at) { return __builtin_popcountll(word(kLaneWords / 2 * half + at)); };
    return ones(0) + ones(1) + ones(2) + ones(3);
  }

 private:
  // With one part, these two are the same.
  const LanePart &low() const { return part[0]; }
  const LanePart &high() const { return part[kParts - 1]; }

  static Lanes of(const LanePart &low, const LanePart &high) {
    Lanes lanes;
    lanes.part[0] = low;
    lanes.part[kParts - 1] = high;
    return lanes;
  }

  static Lanes filled(uint64_t word) { return of(LanePart{} + word, LanePart{} + word); }
};

// Clears each bit that is set, lowest first, and calls `action` with its number. That may set more.
template <typename Action>
void each_bit(uint64_t *words, size_t count, Action action) {
  for (size_t word = 0; word < count; word++) {
    while (const uint64_t bits = words[word]) {
      words[word] = bits & (bits - 1);
      action(64 * word + __builtin_ctzll(bits));
    }
  }
}
