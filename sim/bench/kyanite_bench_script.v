// Follows a script, and prints PASS at its end, or FAIL and the cause at the first fault.
// A line is a verb and its hexadecimal numbers:
//
//   case NAME                   starts a case
//   write ADDRESS VALUE
//   check ADDRESS VALUE MASK    reads a word, whose bits under the mask must be the value
//   poll ADDRESS VALUE MASK     reads until they are
//   share ADDRESS               reads one share of a secret, which the next check XORs with its word
//   refused ADDRESS             reads, and the bus must answer with its error
//   irq LEVEL                   waits for the interrupt to be at that level
//   end
//
// Addresses from 10000 are the bench's memory, and those from 20000 the far ends of the side ports.
`timescale 1ns / 1ps
module kyanite_bench_script #(
  parameter Script = "build/script.txt",
  parameter Patience = 400000  // cycles for one line
) (
  input  wire        clk_i,
  input  wire        rst_ni,
  input  wire        irq_o,
  output reg         passed,

  output wire        bus_request,  // each request lasts one cycle
  output wire        memory_request,
  output wire        side_request,
  output reg         writing,      // these three hold until it is answered
  output wire [15:0] address,
  output reg  [31:0] write_data,
  input  wire        bus_done,
  input  wire        bus_error,
  input  wire [31:0] bus_data,
  input  wire [31:0] memory_data,  // these two answer in the cycle of the request
  input  wire [31:0] side_data
);

  localparam [1:0] Bus = 0, Memory = 1, Side = 2;
  localparam [1:0] Fetch = 0, Access = 1, Interrupt = 2, Ended = 3;

  reg [1:0] state = Fetch;
  reg request = 0;
  reg [17:0] target = 0;
  reg [8*32-1:0] verb = 0, name = 0;
  reg [31:0] number = 0, value = 0, mask = 0, share = 0;
  integer file, line = 0, checks = 0, cycles = 0, waited = 0;

  wire [1:0] region = target[17:16];
  wire done = region == Bus ? bus_done : request;
  wire error = region == Bus && bus_error;
  wire [31:0] data = share ^ (region == Bus ? bus_data : region == Side ? side_data : memory_data);

  assign address = target[15:0];
  assign bus_request = request && region == Bus;
  assign memory_request = request && region == Memory;
  assign side_request = request && region == Side;

  initial begin
    {passed, writing, write_data} = 0;
    file = $fopen(Script, "r");
    if (file == 0) begin
      $display("FAIL: cannot read %0s", Script);
      $finish;
    end
  end

  task fail(input [8*48-1:0] cause);
    begin
      $display("FAIL: case %0s, line %0d of %0s: %0s", name, line, Script, cause);
      $finish;
    end
  endtask

  task fetch;
    reg whole;
    begin
      line = line + 1;
      if ($fscanf(file, "%s", verb) != 1) verb = 0;
      case (verb)
        "end": whole = 1;
        "case": whole = $fscanf(file, "%s", name) == 1;
        "irq": whole = $fscanf(file, "%h", value) == 1;
        "share", "refused": whole = $fscanf(file, "%h", number) == 1;
        "write": whole = $fscanf(file, "%h %h", number, value) == 2;
        "check", "poll": whole = $fscanf(file, "%h %h %h", number, value, mask) == 3;
        default: whole = 0;
      endcase
      waited <= 0;
      if (!whole) fail("the line is malformed");
      else if (verb == "case") begin
        $display("cycle %0d: %0s", cycles, name);
        $fflush;
      end else if (verb == "irq") state <= Interrupt;
      else if (verb != "end") begin
        {request, writing, target, write_data} <= {1'b1, verb == "write", number[17:0], value};
        state <= Access;
      end else if (checks == 0) fail("nothing was checked");
      else begin
        $display("PASS: %0d checks in %0d cycles", checks, cycles);
        passed <= 1;
        state <= Ended;
      end
    end
  endtask

  task judge;
    begin
      state <= Fetch;
      share <= verb == "share" ? data : 0;
      if (verb == "check" || verb == "refused") checks <= checks + 1;
      if (error !== (verb == "refused")) fail(error ? "a bus error" : "no bus error");
      else if (verb == "check" && (data & mask) !== value) begin
        $display("address %h gave %h, not %h", target, data & mask, value);
        fail("a wrong value");
      end else if (verb == "poll" && (data & mask) !== value) begin
        request <= 1;
        state <= Access;
      end
    end
  endtask

  always @(posedge clk_i) begin
    if (rst_ni && state != Ended) begin
      request <= 0;
      cycles <= cycles + 1;
      waited <= waited + 1;
      if (waited == Patience) fail("the core does not answer");
      else if (state == Fetch) fetch;
      else if (state == Access && done) judge;
      else if (state == Interrupt && irq_o == value[0]) state <= Fetch;
    end
  end

endmodule
