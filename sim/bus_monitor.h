// Records what a probe on the address and data wires of both buses would see.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "dma_port.h"

class BusMonitor {
 public:
  // Handshakes are ignored: a value that shows while its channel is not valid has leaked as well.
  template <typename Top>
  void sample(const Top &top) {
    size_t wire = 0;
    if constexpr (kHasDma<Top>) {
      note(wires_[wire++], top.m_axi_araddr);
      note(wires_[wire++], top.m_axi_rdata);
      note(wires_[wire++], top.m_axi_awaddr);
      note(wires_[wire++], top.m_axi_wdata);
    }
    note(wires_[wire++], top.s_axil_rdata);
    note(wires_[wire++], top.s_axil_wdata);
  }

  const std::vector<uint8_t> &bytes() {
    joined_.clear();
    for (const auto &values : wires_) joined_.insert(joined_.end(), values.begin(), values.end());
    return joined_;
  }

 private:
  // Leaving out zeros and repeats keeps a transfer's beats together, however it stalls.
  template <typename Wire>
  static void note(std::vector<uint8_t> &values, const Wire &wire) {
    const auto *begin = reinterpret_cast<const uint8_t *>(&wire), *end = begin + sizeof wire;
    if (std::all_of(begin, end, [](uint8_t byte) { return byte == 0; })) return;
    if (!values.empty() && std::equal(begin, end, values.end() - sizeof wire)) return;
    values.insert(values.end(), begin, end);
  }

  std::array<std::vector<uint8_t>, 6> wires_;
  std::vector<uint8_t> joined_;
};
