// Cuts a stream's ready path. It adds no latency: a word is held only if it arrives in a cycle in
// which the reader stalls.
module kyanite_skid #(
  parameter int unsigned Width = 8
) (
  input  logic             clk_i,
  input  logic             clear_i,
  input  logic             valid_i,
  output logic             ready_o,
  input  logic [Width-1:0] data_i,
  output logic             valid_o,
  input  logic             ready_i,
  output logic [Width-1:0] data_o
);

  logic [Width-1:0] held_q;

  assign valid_o = valid_i || !ready_o;
  assign data_o  = ready_o ? data_i : held_q;

  always_ff @(posedge clk_i) begin
    if (clear_i) held_q <= '0;
    else if (ready_o) held_q <= data_i;
    ready_o <= clear_i || ready_i || !valid_o;
  end

endmodule
