// One wire in 512 simulations at once: bit i belongs to lane i.
#pragma once

#include <cstddef>
#include <cstdint>

constexpr unsigned kLanes = 512;

struct alignas(64) Lanes {
  // Two halves, because compilers spill a vector that is wider than the machine's.
  typedef uint64_t Half __attribute__((vector_size(32)));
  Half half[2];

  static Lanes all(bool bit) {
    const Half filled = Half{} - uint64_t{bit};
    return {{filled, filled}};
  }

  static Lanes alternating(bool even, bool odd) {
    const Half filled = Half{} + UINT64_MAX / 3 * (even + 2u * odd);
    return {{filled, filled}};
  }

  Lanes operator&(const Lanes &b) const { return {{half[0] & b.half[0], half[1] & b.half[1]}}; }
  Lanes operator|(const Lanes &b) const { return {{half[0] | b.half[0], half[1] | b.half[1]}}; }
  Lanes operator^(const Lanes &b) const { return {{half[0] ^ b.half[0], half[1] ^ b.half[1]}}; }

  bool any() const {
    const Half both = half[0] | half[1];
    return both[0] | both[1] | both[2] | both[3];
  }
  bool uniform() const { return !(*this ^ all(get(0))).any(); }

  bool get(unsigned lane) const { return word(lane / 64) >> lane % 64 & 1; }
  void flip(unsigned lane, bool bit) { half[lane / 256][lane / 64 % 4] ^= uint64_t{bit} << lane % 64; }

  // The lowest lane that is set. There must be one.
  unsigned first() const {
    unsigned index = 0;
    while (!word(index)) index++;
    return 64 * index + __builtin_ctzll(word(index));
  }

  // How many lanes are set in one half.
  uint64_t count(unsigned which) const {
    const Half &h = half[which];
    return __builtin_popcountll(h[0]) + __builtin_popcountll(h[1]) + __builtin_popcountll(h[2]) +
           __builtin_popcountll(h[3]);
  }

 private:
  uint64_t word(unsigned index) const { return half[index / 4][index % 4]; }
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
