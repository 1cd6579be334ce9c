// sweep UNIT RULE FORMAT WIDTH P Q: runs every input of one rule through the unit, in the format
// with that code and fields of WIDTH bits. P and Q are the rule's parameters. Prints the number of
// inputs, or the first one that gives a wrong result.
#include <random>
#include <string>
#include <vector>

#include "Vcompress.h"
#include "Vlane.h"
#include "Vmap.h"
#include "Vround.h"
#include "fips.h"
#include "formats.h"  // written by the test: the codes of the formats that measure a depth
#include "pipeline.h"

using namespace fips;

namespace {

struct Request {
  std::string rule;
  int format, width, p, q;
};

int pair(int even, int odd) { return even | odd << 12; }

uint64_t sweep_round(const Request &r) {
  Pipeline<Vround> unit(kEncodeT1, {0}, {1 << 20}, true);
  unit.select(r.format, (1 << r.width) - 1);
  // The packer gives a hint only to UseHint. A format that does not decompose must ignore it.
  const auto each = [&](int hints, auto expected) {
    for (int h = 0; h < hints; h++) {
      for (int x = 0; x < kDsaQ; x++) unit.expect({x, h}, expected(x, h));
    }
  };
  if (r.rule == "bit_pack") {  // algorithm 17, which is defined from -P to Q
    for (int h = 0; h < 2; h++) {
      for (int w = -r.p; w <= r.q; w++) unit.expect({mod(w, kDsaQ), h}, {r.q - w});
    }
  } else if (r.rule == "t0") {
    each(2, [](int x, int) { return Results{(1 << 12) - power2round(x).low}; });
  } else if (r.rule == "t1") {
    each(2, [](int x, int) { return Results{power2round(x).high}; });
  } else if (r.rule == "norm") {
    each(2, [&](int x, int) { return Results{0, abs(mod_centred(x, kDsaQ)) >= r.p}; });
  } else if (r.rule == "low_norm") {
    each(1, [&](int x, int) { return Results{0, abs(decompose(x, r.p).low) >= r.p - r.q}; });
  } else if (r.rule == "high_bits") {
    each(1, [&](int x, int) { return Results{decompose(x, r.p).high}; });
  } else if (r.rule == "use_hint") {
    each(2, [&](int x, int h) { return Results{use_hint(h, x, r.p)}; });
  }
  return unit.finish();
}

uint64_t sweep_compress(const Request &r) {
  Pipeline<Vcompress> unit(kEncodePlain12, {0}, {1}, true);
  const int spare = 12 - r.width;
  unit.select(r.format, ((1 << r.width) - 1) << spare);
  for (int x = 0; x < kKemQ; x++) {
    unit.expect({x}, {r.width == 12 ? x : compress(x, r.width) << spare});
  }
  return unit.finish();
}

uint64_t sweep_map(const Request &r) {
  Pipeline<Vmap> unit(kDecodePlain12, {0}, {1}, true);
  unit.select(r.format);
  std::mt19937 dice;
  // An input that a format does not use is noise.
  const auto noise = [&](int bits) { return int(dice() % (1 << bits)); };
  const auto each_pair = [&](auto expected) {
    const int spare = 12 - r.width;
    for (int even = 0; even < 1 << r.width; even++) {
      for (int odd = 0; odd < 1 << r.width; odd++) {
        unit.expect({pair(even << spare, odd << spare), noise(4), noise(2)},
                    {pair(expected(even), expected(odd))});
      }
    }
  };
  const auto each_field = [&](int count, auto expected) {
    for (int x = 0; x < count; x++) unit.expect({x, noise(4), noise(2)}, {mod(expected(x), kDsaQ)});
  };
  if (r.rule == "kem_plain") {  // what is not below q has been rejected before
    each_pair([](int x) { return x; });
  } else if (r.rule == "byte_decode") {  // algorithm 6
    each_pair([](int x) { return x % kKemQ; });
  } else if (r.rule == "binomial") {
    each_pair([&](int bits) { return binomial(bits, r.p); });
  } else if (r.rule == "decompress") {
    each_pair([&](int y) { return decompress(y, r.width); });
  } else if (r.rule == "dsa_plain") {
    each_field(kDsaQ, [](int x) { return x; });
  } else if (r.rule == "bit_unpack") {  // algorithm 19
    each_field(1 << r.width, [&](int z) { return r.p - z; });
  } else if (r.rule == "shifted") {
    each_field(1 << r.width, [](int t1) { return t1 << 13; });
  } else if (r.rule == "half_byte") {
    for (int b = 0; b < r.q; b++) {
      unit.expect({noise(24), b, noise(2)}, {mod(coefficient_from_half_byte(b, r.p), kDsaQ)});
    }
  } else if (r.rule == "ball") {
    for (int c = -1; c <= 1; c++) unit.expect({noise(24), noise(4), 2 - c}, {mod(c, kDsaQ)});
  }
  return unit.finish();
}

class Lane {
 public:
  void kem(int u0, int v0, int w0, int u1, int v1, int w1) {
    unit.select(0);
    unit.expect({pair(u0, u1), pair(v0, v1), pair(w0, w1)},
                {pair(mod(u0 + v0 * w0, kKemQ), mod(u1 + v1 * w1, kKemQ)),
                 pair(mod(u0 - v0 * w0, kKemQ), mod(u1 - v1 * w1, kKemQ))});
  }

  void dsa(int u, int v, int w) {
    unit.select(kDsa);
    unit.expect({u, v, w}, {mod(u + product(v, w), kDsaQ), mod(u - product(v, w), kDsaQ)});
  }

  void kem_inverse(int u0, int v0, int w0, int u1, int v1, int w1) {
    unit.select(kInverse);
    unit.expect({pair(u0, u1), pair(v0, v1), pair(w0, w1)},
                {pair(mod(u0 + v0 + w0, kKemQ), mod(u1 + v1 + w1, kKemQ)),
                 pair(mod(v0 + (u0 - v0) * w0, kKemQ), mod(v1 + (u1 - v1) * w1, kKemQ))});
  }

  void dsa_inverse(int u, int v, int w) {
    unit.select(kDsa | kInverse);
    unit.expect({u, v, w}, {mod(u + v + w, kDsaQ), mod(v + product(u - v, w), kDsaQ)});
  }

  void kem_gathers(int u0, int v0, int w0, int u1, int v1, int w1) {
    unit.select(kInverse | kGathers);
    unit.expect({pair(u0, u1), pair(v0, v1), pair(w0, w1)},
                {pair(mod(w0 + (u0 + v0) * w0, kKemQ), mod(w1 + (u1 + v1) * w1, kKemQ)),
                 pair(mod(v0 - (u0 + v0) * w0, kKemQ), mod(v1 - (u1 + v1) * w1, kKemQ))});
  }

  void dsa_gathers(int u, int v, int w) {
    unit.select(kDsa | kInverse | kGathers);
    unit.expect({u, v, w}, {mod(w + product(u + v, w), kDsaQ), mod(v - product(u + v, w), kDsaQ)});
  }

  void spread(int u0, int v0, int w0, int u1, int v1, int w1) {
    const int half = 1 + w0 % 2, m = half == 1 ? v0 : v1;
    unit.select(half * kDigit);
    unit.expect({pair(u0, u1), pair(v0, v1), pair(w0, w1)},
                {pair(mod(u0 + v0 * w0 - m, kKemQ), mod(u1 + v1 * w1 + m, kKemQ)),
                 pair(mod(v0 - v0 * w0, kKemQ), mod(v1 - v1 * w1, kKemQ))});
  }

  void digits(int u, int low, int high) {
    for (int digit : {1, 2}) {
      unit.select(kDsa | digit * kDigit);
      unit.expect({u, mod(low + 512 * high, kDsaQ), 0}, {mod(u + (digit == 1 ? low : high), kDsaQ), u});
    }
  }

  Pipeline<Vlane> unit{0, {0}, {0, 1, 1}, false};

 private:
  enum { kDsa = 1, kInverse = 2, kGathers = 4, kDigit = 8 };

  // It carries a factor of 2^-23.
  static int product(int v, int w) {
    int result = mod(int64_t{v} * w, kDsaQ);
    for (int i = 0; i < 23; i++) result = (result + result % 2 * kDsaQ) / 2;
    return result;
  }
};

uint64_t sweep_lane(const Request &r) {
  Lane lane;
  std::mt19937 dice(r.q);
  const auto below = [&](int bound) { return int(dice() % bound); };
  if (r.rule == "kem_products") {  // each half meets every pair, in a different order
    for (int v = 0; v < 4096; v++) {
      for (int w = 0; w < 4096; w++) lane.kem(below(kKemQ), v, w, below(kKemQ), w, 4095 - v);
    }
  } else if (r.rule == "kem_sums") {
    for (int u = 0; u < kKemQ; u++) {
      for (int v = 0; v < kKemQ; v++) lane.kem(u, v, 1, v, kKemQ - 1 - u, 1);
    }
  } else if (r.rule == "kem_addends") {  // each half meets every u and e, or every u and v
    for (int u = 0; u < kKemQ; u++) {
      for (int x = 0; x < kKemQ; x++) {
        for (auto mode : {&Lane::kem_inverse, &Lane::kem_gathers, &Lane::spread}) {
          (lane.*mode)(u, below(kKemQ), x, x, u, below(kKemQ));
        }
      }
    }
  } else if (r.rule == "digits") {
    for (int low = -255; low <= 255; low++) {
      for (int high = -255; high <= 255; high++) {
        for (int u : {below(512), below(kDsaQ), kDsaQ - 1 - below(512)}) lane.digits(u, low, high);
      }
    }
  } else if (r.rule == "dsa_extremes") {
    std::vector<int> extremes = {kDsaQ / 2, kDsaQ / 2 + 1, (1 << 23) % kDsaQ};
    for (int bit = 0; bit < 23; bit++) {
      for (int x : {(1 << bit) - 1, 1 << bit}) extremes.insert(extremes.end(), {x, kDsaQ - 1 - x});
    }
    for (int u : extremes) {
      for (int v : extremes) {
        for (int w : extremes) lane.dsa(u, v, w), lane.dsa_inverse(u, v, w), lane.dsa_gathers(u, v, w);
      }
    }
  } else if (r.rule == "random") {  // the mode changes from one cycle to the next
    for (int i = 0; i < r.p; i++) {
      const bool dsa = below(4);
      int x[6];
      for (int &value : x) value = below(dsa ? kDsaQ : kKemQ);
      const auto whole = {&Lane::dsa, &Lane::dsa_inverse, &Lane::dsa_gathers};
      const auto halves = {&Lane::kem, &Lane::kem_inverse, &Lane::kem_gathers, &Lane::spread};
      if (dsa) (lane.*whole.begin()[below(3)])(x[0], x[1], x[2]);
      else (lane.*halves.begin()[below(4)])(x[0], x[1], x[2], x[3], x[4], x[5]);
    }
  }
  return lane.unit.finish();
}

}  // namespace

int main(int count, char **words) {
  if (count != 7) return 2;
  const std::string unit = words[1];
  const Request request{words[2], atoi(words[3]), atoi(words[4]), atoi(words[5]), atoi(words[6])};
  const auto sweep = unit == "round"      ? sweep_round
                     : unit == "compress" ? sweep_compress
                     : unit == "map"      ? sweep_map
                                          : sweep_lane;
  std::printf("%llu\n", static_cast<unsigned long long>(sweep(request)));
}
