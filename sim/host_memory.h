// The host's buffers at their bus addresses, and the rules on how the DMA may touch them.
#pragma once

#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <optional>
#include <vector>

#include "fault.h"
#include "kyanite_sim.h"

constexpr uint32_t kPageBytes = 4096;

template <uint32_t BeatBytes>
class HostMemory {
 public:
  // Each buffer gets fresh pages between unmapped ones, so a stale or stray address is noticed.
  // `upper` becomes the upper half of the address.
  std::optional<uint64_t> map(const void *data, size_t length, bool output, uint32_t offset,
                              uint32_t upper) {
    if (length >= kEnd) return std::nullopt;
    const uint64_t span = (offset + length) / kPageBytes * kPageBytes + 2 * kPageBytes;
    for (uint64_t page : {next_page_, kBegin}) {
      for (const Buffer &other : buffers_) {
        if (other.lower() < page + span && page < other.next_page) page = other.next_page;
      }
      if (page + span > kEnd) continue;
      const uint64_t begin = uint64_t{upper} << 32 | (page + offset);
      next_page_ = page + span;
      auto after = std::find_if(buffers_.begin(), buffers_.end(),
                                [&](const Buffer &other) { return other.lower() > page; });
      buffers_.insert(after, {begin, begin + length, next_page_,
                              static_cast<uint8_t *>(const_cast<void *>(data)), output,
                              std::vector<uint8_t>(output ? 0 : length / BeatBytes + 2)});
      return begin;
    }
    return std::nullopt;
  }

  // Memory that stays at one address, which the DMA may read and write as it likes.
  void attach(uint64_t address, void *data, size_t length) {
    attached_ = {address, address + length, 0, static_cast<uint8_t *>(data), true, {}};
  }

  void unmap(uint64_t address) {
    auto found = std::find_if(buffers_.begin(), buffers_.end(),
                              [&](const Buffer &buffer) { return buffer.begin == address; });
    if (found == buffers_.end()) {
      fault("the driver unmapped 0x%08" PRIx64 ", which is not mapped", address);
    }
    buffers_.erase(found);
  }

  // Overwrites those bytes of `beat` that lie in an input. Two transfers that meet inside a beat
  // both need it, so a beat may be fetched twice, as the first or last beat of each burst.
  void read(uint64_t address, bool burst_edge, bool allow_rereads, uint8_t *beat) {
    Buffer *buffer = find(address);
    if (!buffer || (buffer->output && buffer != &attached_)) {
      fault("DMA read of 0x%08" PRIx64 ", which is in no input", address);
    }
    const uint64_t begin = std::max<uint64_t>(address, buffer->begin);
    const uint64_t end = std::min(address + BeatBytes, buffer->end);
    std::memcpy(beat + (begin - address), buffer->data + buffer->offset(begin), end - begin);
    if (buffer == &attached_) return;
    uint8_t &halves = buffer->fetched[address / BeatBytes - buffer->begin / BeatBytes];
    halves = std::min(halves + (burst_edge ? 1 : 2), 2 * kRuns + 1);
    if (!allow_rereads && halves > 2 * kRuns) {
      fault("DMA read byte %u of a %u-byte input again", buffer->offset(begin), buffer->length());
    }
  }

  // `strobes` is not zero. A beat that the bus fails is checked but not stored.
  kyanite_sim_write write(uint64_t address, uint32_t strobes, const uint8_t *beat, bool store) {
    Buffer *buffer = find(address);
    for (uint32_t lane = 0; lane < BeatBytes; lane++) {
      if (!(strobes >> lane & 1)) continue;
      const uint64_t byte = address + lane;
      if (!buffer || !buffer->output || byte < buffer->begin || byte >= buffer->end) {
        fault("DMA write to 0x%08" PRIx64 ", which is in no output", byte);
      }
      if (store) buffer->data[buffer->offset(byte)] = beat[lane];
    }
    return {0, buffer->length(), buffer->offset(address + __builtin_ctz(strobes)),
            static_cast<uint32_t>(__builtin_popcount(strobes))};
  }

 private:
  static constexpr uint64_t kBegin = 16 * kPageBytes, kEnd = uint64_t{1} << 32;

#ifdef KYANITE_GUARD
  static constexpr int kRuns = 2;  // Each reads the inputs.
#else
  static constexpr int kRuns = 1;
#endif

  struct Buffer {
    uint64_t begin, end, next_page;
    uint8_t *data;
    bool output;
    std::vector<uint8_t> fetched;  // For each beat of an input, in halves.

    uint32_t lower() const { return static_cast<uint32_t>(begin); }
    uint32_t offset(uint64_t address) const { return static_cast<uint32_t>(address - begin); }
    uint32_t length() const { return offset(end); }
    bool touches(uint64_t beat) const { return beat < end && beat + BeatBytes > begin; }
  };

  // The buffer that the beat at `address` touches.
  Buffer *find(uint64_t address) {
    for (Buffer &buffer : buffers_) {
      if (buffer.touches(address)) return &buffer;
    }
    return attached_.touches(address) ? &attached_ : nullptr;
  }

  std::vector<Buffer> buffers_;  // In order of their addresses' lower halves.
  Buffer attached_{};
  // Starting high, and just below a carry, exercises the upper address bits.
  uint64_t next_page_ = 0x7FFF0000;
};
