// The program behind `kyanite fault`. With no argument it lists the model's state. With a script it
// runs the commands twice: once to learn the golden run, and once more to fork at each injection.
// The child, a copy of the core, the host and the driver, takes the fault and runs on.
#include <sys/wait.h>
#include <unistd.h>

#include <memory>

#include "Vtop__Dpi.h"
#include "run.h"

void kyanite_probe_cycle(unsigned long long instruction, unsigned address, uint8_t push,
                         uint8_t retire, uint8_t permuting, svBit fetched, svBit issue,
                         svBit reading, svBit writing, svBit irq) {
  probed = {instruction, address, push, retire, permuting, fetched, issue, reading, writing, irq};
}

namespace {

// What the driver gets, beyond the length of the golden run, to abort a command that hangs.
constexpr uint64_t kAbortCycles = 4096;

// A variable may be part register and part logic. A bit of logic is one that does not stay flipped.
void list_state() {
  const auto host = std::make_unique<Host>(std::vector<uint8_t>());
  for (const auto &[name, signal] : host->signals) {
    std::vector<uint8_t> before(signal.data, signal.data + signal.bytes());
    const Signal old{before.data(), signal.width, signal.words, signal.stride};
    const uint32_t width = signal.width, bits = signal.words * width;
    for (uint32_t at = 0; at < bits; at++) signal.flip(at / width, at % width);
    settle(host->top);
    std::vector<uint32_t> logic;
    for (uint32_t at = 0; at < bits; at++) {
      const uint32_t word = at / width, bit = at % width;
      if (signal.bit(word, bit) == old.bit(word, bit)) logic.push_back(at);
    }
    std::copy(before.begin(), before.end(), signal.data);
    settle(host->top);
    std::printf("{\"name\":\"%s\",\"width\":%u,\"words\":%u", name.c_str(), width, signal.words);
    Run::print_list("logic", logic, [](uint32_t at) { std::printf("%u", at); });
    std::puts("}");
  }
}

// Notes in which cycles the bits of some signals have new values.
class ChangeLog {
 public:
  struct Change {
    size_t signal;
    uint32_t word, bit;
    uint64_t cycle;
  };

  std::vector<Change> changes;

  ChangeLog(const Signals &signals, const std::vector<std::string> &names) {
    for (const std::string &name : names) {
      watched_.push_back(signals.named(name));
      before_.emplace_back(watched_.back().bytes());
    }
  }

  void sample(uint64_t cycle) {
    for (size_t index = 0; index < watched_.size(); index++) {
      const Signal &now = watched_[index], old{before_[index].data(), 0, now.words, now.stride};
      if (std::memcmp(now.data, old.data, now.bytes()) == 0) continue;
      for (uint32_t word = 0; cycle > 0 && word < now.words; word++) {
        for (uint32_t bit = 0; bit < now.width; bit++) {
          if (now.bit(word, bit) == old.bit(word, bit)) continue;
          changes.push_back({index, word, bit, cycle});
        }
      }
      std::memcpy(old.data, now.data, now.bytes());
    }
  }

 private:
  std::vector<Signal> watched_;
  std::vector<std::vector<uint8_t>> before_;
};

// Prints its report, and then its timeline.
Golden run_golden(const Script &script) {
  const auto run = std::make_unique<Run>(script);
  Golden golden;
  ChangeLog log(run->host.signals, script.watched);
  std::vector<Sample> samples;
  uint64_t start = 0;
  run->perform(
      [&](uint64_t cycle) {
        golden.before_cycle(cycle, run->layout, run->host);
        if (script.traces && samples.size() < golden.tested_cycles) samples.push_back(probed);
        if (!run->testing) return;
        golden.tested_cycles = cycle + 1;
        if (run->host.command_written + 1 == run->host.now) start = cycle - 1;
        log.sample(cycle);
      },
      [&](uint64_t cycle) { golden.before_edge(cycle, run->layout); });
  if (script.traces && samples.size() < golden.tested_cycles) samples.push_back(probed);
  run->report(0, false, golden.all_cycles);

  std::printf("{\"start\":%" PRIu64 ",\"cycles\":%" PRIu64, start, golden.tested_cycles);
  Run::print_list("samples", samples, [](const Sample &s) {
    std::printf("[%" PRIu64 ",%u,%d,%d,%d,%d,%d,%d,%d,%d]", s.instruction, s.address, s.push,
                s.retire, s.permuting, s.fetched, s.issue, s.reading, s.writing, s.irq);
  });
  Run::print_list("changes", log.changes, [](const ChangeLog::Change &c) {
    std::printf("[%zu,%u,%u,%" PRIu64 "]", c.signal, c.word, c.bit, c.cycle);
  });
  std::puts("}");
  return golden;
}

// The life of a child, from its fault to its report.
class Faulty {
 public:
  Faulty(Run &run, const Script &script, const Golden &golden, const Injection &injection)
      : run_(run), script_(script), golden_(golden), injection_(injection) {
    const Signal &signal = run.host.signals.named(injection.signal);
    if (!injection.zeros) signal.flip(injection.word, injection.bit);
    for (uint32_t bit = injection.bit; bit < injection.bit + injection.zeros; bit++) {
      if (signal.bit(injection.word, bit)) signal.flip(injection.word, bit);
    }
    settle(run.host.top);
  }

  // For each cycle after that of the fault.
  void before_cycle(uint64_t cycle) {
    simulated_++;
    quiet_ = probed.issue ? 0 : quiet_ + 1;
    if (script_.takes_shortcuts && has_rejoined(cycle)) end(true);
    if (!run_.host.gives_up) {
      run_.host.gives_up = quiet_ > golden_.all_cycles || cycle > script_.laps * golden_.all_cycles;
      last_cycle_ = cycle + golden_.all_cycles + kAbortCycles;
    }
    if (cycle > last_cycle_) end(false);
  }

  [[noreturn]] void end(bool rejoined) const {
    run_.report(injection_.number, rejoined, simulated_);
    _exit(std::fflush(stdout) != 0);
  }

 private:
  // The longer it has differed, the less often it is compared.
  bool has_rejoined(uint64_t cycle) {
    if (cycle < next_check_ || cycle % Golden::kCyclesPerFingerprint) return false;
    next_check_ = cycle + std::min<uint64_t>(simulated_ / 8, 128);
    if (!golden_.has_fingerprint(cycle, run_.layout, run_.host)) return false;
    const auto wrong_use = golden_.first_wrong_use(cycle, run_.layout);
    next_check_ = wrong_use.value_or(0) + 1;
    return !wrong_use;
  }

  Run &run_;
  const Script &script_;
  const Golden &golden_;
  const Injection &injection_;
  uint64_t simulated_ = 0, quiet_ = 0, next_check_ = 0, last_cycle_ = 0;
};

// True in the child. The parent returns once that has ended.
bool forks_for(const Injection &injection) {
  std::fflush(stdout);
  const pid_t child = fork();
  int status = 0;
  if (child < 0 || (child > 0 && (waitpid(child, &status, 0) < 0 || status != 0))) {
    throw std::runtime_error("the run with a fault in " + injection.signal + " at cycle " +
                             std::to_string(injection.cycle) + " ended without a report");
  }
  return child == 0;
}

void run_faults(const Script &script, const Golden &golden) {
  const auto run = std::make_unique<Run>(script);
  std::multimap<uint64_t, const Injection *> due;
  for (const Injection &injection : script.injections) {
    std::optional<uint64_t> cycle = injection.cycle;
    const auto ram = run->layout.ram_of(run->host.signals.named(injection.signal));
    if (ram && script.takes_shortcuts) cycle = golden.first_use(*cycle, *ram, injection.word);
    if (cycle) {
      due.emplace(*cycle, &injection);
    } else {
      run->report(injection.number, true, 0);
    }
  }
  if (due.empty()) return;

  std::optional<Faulty> faulty;
  run->perform(
      [&](uint64_t cycle) {
        if (faulty) return faulty->before_cycle(cycle);
        for (; !due.empty() && due.begin()->first == cycle; due.erase(due.begin())) {
          if (!forks_for(*due.begin()->second)) continue;
          faulty.emplace(*run, script, golden, *due.begin()->second);
          return;
        }
        if (due.empty()) _exit(std::fflush(stdout) != 0);
      },
      [](uint64_t) {});
  if (!faulty) throw std::runtime_error("a fault is due after the last cycle");
  faulty->end(false);
}

}  // namespace

int main(int count, char **arguments) try {
  if (count < 2) {
    list_state();
  } else {
    const Script script(arguments[1]);
    const Golden golden = run_golden(script);
    if (!script.injections.empty()) run_faults(script, golden);
  }
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
