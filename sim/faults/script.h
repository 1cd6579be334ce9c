// What the bench is asked to do: lines of words, which _lab/faults/bench.py writes.
#pragma once

#include <fstream>
#include <sstream>

#include "host.h"
#include "kyanite_request.h"

struct Argument {
  bool output;
  uint32_t buffer, place, slot, rights, offset, length;
};

struct Command {
  uint32_t operation, set;
  std::vector<Argument> arguments;

  kyanite_request request(uint8_t *memory) const {
    kyanite_request request{};
    request.operation = operation;
    request.set = set;
    for (const Argument &each : arguments) {
      const auto place = static_cast<kyanite_place>(each.place);
      uint8_t *data = each.length ? memory + each.offset : nullptr;
      if (each.output) {
        request.out[each.buffer] = {place, each.slot, each.rights, {data, each.length}};
      } else {
        request.in[each.buffer] = {place, each.slot, {data, each.length}};
      }
    }
    return request;
  }
};

// Flips `bit`, or clears `zeros` bits from there, as `cycle` of the command under test begins.
struct Injection {
  size_t number;
  std::string signal;
  uint32_t word, bit, zeros;
  uint64_t cycle;
};

struct RamNames {
  std::string array, write, write_address, read, read_address;
};

struct Script {
  std::vector<uint8_t> memory;
  std::vector<Command> commands;
  size_t tested = 0;  // Which of those gets the faults.
  uint64_t laps = 0;  // It hangs if it takes this many times as long as it should.
  std::vector<RamNames> rams;
  std::string masks, masks_ready, masks_clear;
  bool traces = false, takes_shortcuts = true;
  std::vector<std::string> watched;
  std::vector<Injection> injections;

  explicit Script(const char *path) {
    std::ifstream file(path);
    for (std::string line, verb; std::getline(file, line);) {
      std::istringstream words(line);
      words >> verb;
      parse(verb, words);
      if (!words) throw std::runtime_error("cannot read the line " + line);
    }
    if (tested >= commands.size()) throw std::runtime_error("no command is under test");
  }

 private:
  void parse(const std::string &verb, std::istream &words) {
    if (verb == "memory") {
      std::string hex;
      words >> hex;
      for (size_t at = 0; at < hex.size(); at += 2) {
        memory.push_back(std::stoul(hex.substr(at, 2), nullptr, 16));
      }
    } else if (verb == "command") {
      Command &c = commands.emplace_back();
      words >> c.operation >> c.set;
    } else if (verb == "argument") {
      Argument &a = commands.back().arguments.emplace_back();
      words >> a.output >> a.buffer >> a.place >> a.slot >> a.rights >> a.offset >> a.length;
    } else if (verb == "test") {
      words >> tested >> laps;
    } else if (verb == "ram") {
      RamNames &r = rams.emplace_back();
      words >> r.array >> r.write >> r.write_address >> r.read >> r.read_address;
    } else if (verb == "masks") {
      words >> masks >> masks_ready >> masks_clear;
    } else if (verb == "trace") {
      traces = true;
    } else if (verb == "no-shortcuts") {
      takes_shortcuts = false;
    } else if (verb == "watch") {
      words >> watched.emplace_back();
    } else if (verb == "inject") {
      Injection &i = injections.emplace_back(Injection{injections.size(), {}, 0, 0, 0, 0});
      words >> i.signal >> i.word >> i.bit >> i.zeros >> i.cycle;
    } else {
      words.setstate(std::ios::failbit);
    }
  }
};
