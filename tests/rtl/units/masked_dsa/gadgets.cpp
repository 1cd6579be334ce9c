// gadgets SEED STRIDE RULE FORMAT P Q: runs values through one of ML-DSA's masked gadgets, in random
// shares and with stalls. It takes one value in STRIDE, and many sharings of those at which the
// result changes. Prints how many values it took, or the first that gives a wrong result.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <random>
#include <string>

#include "Vcoefficients.h"
#include "Vrounding.h"
#include "Vsmall_gadgets.h"
#include "fips.h"

using namespace fips;

namespace {

constexpr int kRoundCycles = 31, kHighCycles = 6, kEdgeSharings = 64;

std::mt19937_64 rng;
int stride, format, p, q;

void require(bool holds, int64_t value) {
  if (holds) return;
  std::printf("wrong for %lld\n", static_cast<long long>(value));
  std::exit(1);
}

template <typename Unit>
void tick(Unit &unit) {
  for (unit.clk_i = 0; unit.eval(), !unit.clk_i;) unit.clk_i = 1;
}

void shake(Vrounding &unit) {
  for (int word = 0; word < 4; word++) unit.random_i[word] = uint32_t(rng()) >> 5 * (word == 3);
}
void shake(Vcoefficients &unit) { unit.random_i = rng() >> 20; }
void shake(Vsmall_gadgets &unit) { unit.random_i = rng() % 4; }

// One enabled cycle, now and then behind a stall.
template <typename Unit>
void step(Unit &unit) {
  do {
    unit.enable_i = rng() % 32 != 0;
    shake(unit);
    tick(unit);
  } while (!unit.enable_i);
}

template <typename Unit>
void wipe(Unit &unit) {
  unit.clear_i = 1;
  for (int cycle = 0; cycle < 64; cycle++) step(unit);
  unit.clear_i = 0;
}

// The first two sharings have a share at either end of its range.
uint64_t shared_mod_q(int x, int sharing = 2) {
  const int first = sharing < 2 ? mod(-sharing, kDsaQ) : rng() % kDsaQ;
  return uint64_t(mod(x - first, kDsaQ)) << 23 | first;
}

// Feeds the values from `least` to `most` to a pipeline. An edge is where `kind` changes.
template <typename Unit, typename Kind, typename Check>
int sweep(Unit &unit, size_t latency, int least, int most, Kind kind, Check check) {
  std::deque<int> inside;
  const auto feed = [&](int x, int sharing) {
    unit.shares_i = shared_mod_q(x, sharing);
    inside.push_back(x);
    step(unit);
    if (inside.size() < latency) return;
    require(check(inside.front()), inside.front());
    inside.pop_front();
  };
  int taken = 0;
  wipe(unit);
  for (int x = least, chosen = least + rng() % stride; x <= most; x++) {
    const bool edge = x == least || x == most || kind(x - 1) != kind(x) || kind(x + 1) != kind(x);
    for (int sharing = 0; edge && sharing < kEdgeSharings; sharing++) feed(x, sharing);
    if (x == chosen) feed(x, 2);
    taken += edge || x == chosen;
    if (x == chosen) chosen += stride;
  }
  for (size_t cycle = 1; cycle < latency; cycle++) feed(least, 2);
  return taken;
}

int rounding(const std::string &rule) {
  Vrounding unit;
  unit.format_i = format;
  const auto within = [&] { return __builtin_parity(unit.within_o); };
  const auto all = [&](size_t latency, auto expected, auto result) {
    return sweep(unit, latency, 0, kDsaQ - 1, expected, [&](int x) { return result() == expected(x); });
  };
  if (rule == "norm") {
    return all(kRoundCycles, [](int x) { return abs(mod_centred(x, kDsaQ)) < p; }, within);
  }
  if (rule == "low_norm") {  // its interval is that of the coefficients that fail
    const auto fails = [](int x) { return abs(decompose(mod(x, kDsaQ), p).low) >= p - q; };
    return all(kRoundCycles, fails, within);
  }
  if (rule == "high_bits") {
    return all(kRoundCycles + kHighCycles, [](int x) { return decompose(mod(x, kDsaQ), p).high; },
               [&] { return unit.high_o >> 6 * q & 63; });
  }
  // Algorithm 17. The packer takes the complement of the top bits.
  const auto packs = [&](int x) { return (~(unit.top_o ^ unit.top_o >> 4) & 15) == p - x; };
  return sweep(unit, kRoundCycles, -p, p, [](int x) { return x; }, packs);
}

// `rule` is BitUnpack of q-bit fields from p down, or RejBoundedPoly with eta = p.
int coefficients(const std::string &rule) {
  Vcoefficients unit;
  unit.format_i = format;
  wipe(unit);
  const bool bounded = rule == "bounded";
  std::deque<int> fields;
  int taken = 0, kept = 256;
  const auto cycle = [&](bool valid, int field) {
    const uint64_t mask = rng() % (1 << 20), above = rng() << q;
    unit.valid_i = valid;
    unit.bits_i = (mask ^ field ^ above) % (1 << 20) << 20 | mask;
    step(unit);
    if (!unit.valid_o) return;
    require(!fields.empty(), field);
    const int b = fields.front(), first = unit.words_o % (1 << 24), second = unit.words_o >> 24;
    const int expected = mod(bounded ? coefficient_from_half_byte(b, p) : p - b, kDsaQ);
    require(first < kDsaQ && second < kDsaQ && (first + second) % kDsaQ == expected, b);
    fields.pop_front();
  };
  // It goes on offering a half-byte that is accepted, which RejBoundedPoly must leave.
  const auto drain = [&] {
    for (int idle = 0; idle < 50; idle++) cycle(bounded && kept == 256 && taken && idle < 4, 0);
    require(fields.empty(), -1);
  };
  for (int field = 0, chosen = rng() % stride; field < 1 << q; field++) {
    const bool edge = q < 5 || __builtin_popcount(field) < 2 || __builtin_popcount(field) > q - 2;
    for (int left = edge ? kEdgeSharings : field == chosen; left > 0; left--) {
      if (kept == 256) {
        drain();
        unit.start_i = 1;
        cycle(false, 0);
        unit.start_i = kept = 0;
      }
      if (!bounded || field < (p == 2 ? 15 : 9)) fields.push_back(field), kept += bounded;
      cycle(true, field);
    }
    taken += edge || field == chosen;
    if (field == chosen) chosen += stride;
  }
  drain();
  return taken;
}

// It takes both shares, or with p = 0 none.
int joiner() {
  Vsmall_gadgets unit;
  unit.takes_i = p;
  return sweep(unit, 3, 0, kDsaQ - 1, [](int) { return 0; },
               [&](int x) { return int(unit.word_o) == (p ? x : 0); });
}

// The bound on one share's error, which makes the rounding exact in every sharing.
int scale() {
  Vsmall_gadgets unit;
  unit.multiplier_i = format;
  int taken = 0;
  for (int x = kDsaQ - 1; x >= 0; x -= stride, taken++) {
    unit.shares_i = x;
    step(unit), step(unit);
    require(std::abs(std::ldexp(unit.scaled_o, -34) - double(p) * x / kDsaQ) <= 0x1p-27, x);
  }
  return taken;
}

// Every pattern of failures among p tests, with random pauses, one verdict after the other.
int verdict() {
  Vsmall_gadgets unit;
  wipe(unit);
  for (int round = 0; round < kEdgeSharings << p; round++) {
    const int failures = round % (1 << p);
    for (int test = 0; test < p; test += unit.valid_i) {
      const int mask = rng() % 2;
      unit.valid_i = rng() % 4 != 0;
      unit.passed_i = mask << 1 | (mask ^ (unit.valid_i ? !(failures >> test & 1) : rng() % 2));
      shake(unit), tick(unit);
      require(!unit.done_o && !unit.failed_o, failures);
    }
    unit.valid_i = 0;
    unit.unmask_i = 1;
    for (int cycle = 0; !unit.done_o; cycle++, unit.unmask_i = 0) {
      require(cycle < 10, failures);
      shake(unit), tick(unit);
    }
    require(unit.failed_o == (failures || !p), failures);
    tick(unit);
  }
  return 1 << p;
}

}  // namespace

int main(int, char **arguments) {
  const auto number = [&](int at) { return std::atoi(arguments[at]); };
  const std::string rule = arguments[3];
  rng.seed(number(1));
  stride = number(2), format = number(4), p = number(5), q = number(6);
  std::printf("%d\n", rule == "joiner"                            ? joiner()
                      : rule == "scale"                           ? scale()
                      : rule == "verdict"                         ? verdict()
                      : rule == "bounded" || rule == "bit_unpack" ? coefficients(rule)
                                                                  : rounding(rule));
}
