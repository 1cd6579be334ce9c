# The self-checking bench. The status is 0 only if it passes. ../docs/export.md describes it.
#
#   make                    in Verilator, on the SystemVerilog
#   make SIM=icarus         in Icarus, with four states, on the file that --verilog adds
#   make CASES='identity'   only these files of cases/

SIM ?= verilator
CASES ?= $(sort $(basename $(notdir $(wildcard cases/*.txt))))
VERILATOR ?= verilator
IVERILOG ?= iverilog
VVP ?= vvp

BENCH := $(sort $(wildcard *.v))
DESIGN := $(addprefix ../,$(shell cat ../files.f))

ifeq ($(SIM),verilator)
  MODEL := build/verilator/bench
  # Every register and memory powers up with random bits.
  RUN := $(MODEL) +verilator+rand+reset+2 +verilator+seed+1
else ifeq ($(SIM),icarus)
  MODEL := build/bench.vvp
  RUN := $(VVP) -n $(MODEL)
else
  $(error SIM is verilator or icarus, not "$(SIM)")
endif

.PHONY: run clean
.DELETE_ON_ERROR:

# Verilog-2005 cannot set the simulator's status, so the log decides.
run: $(MODEL) $(CASES:%=cases/%.txt)
	@{ cat /dev/null $(CASES:%=cases/%.txt); echo end; } > build/script.txt
	$(RUN) 2>&1 | tee build/$(SIM).log
	@grep -q '^PASS' build/$(SIM).log && ! grep -q '^FAIL' build/$(SIM).log

# Some builds of Verilator bring their own C++ compiler, which lies beside them.
build/verilator/bench: VERILATOR_HOME = $(dir $(realpath $(shell command -v $(VERILATOR))))
build/verilator/bench: $(BENCH) $(DESIGN)
	$(if $(VERILATOR_HOME),,$(error $(VERILATOR) is not on PATH: install it, or set VERILATOR))
	@mkdir -p build
	PATH="$(VERILATOR_HOME):$$PATH" $(VERILATOR) --binary -j 0 --assert --quiet -Wno-fatal \
	  --output-split 0 --x-initial unique --x-assign unique \
	  -MAKEFLAGS '-s OPT_FAST=-Og OPT_GLOBAL=-O0' \
	  --top-module kyanite_bench --Mdir $(@D) -o $(@F) -F ../files.f $(BENCH)
	@touch $@

build/bench.vvp: ../kyanite_top.v $(BENCH)
	@mkdir -p build
	$(IVERILOG) -g2005 -DKYANITE_TIMESCALE -s kyanite_bench -o $@ $^

../kyanite_top.v:
	$(error $@ is missing: export again with --verilog)

clean:
	rm -rf build
