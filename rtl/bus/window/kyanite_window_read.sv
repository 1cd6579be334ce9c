// Gives the core a range of beats from the input RAM, one a cycle. A range that leaves the RAM, or
// comes without a claim, gives an error and no beat.
module kyanite_window_read
  import kyanite_profile_pkg::InputBase;
#(
  parameter int unsigned LaneBits = 3,
  parameter int unsigned RowBits = 10
) (
  input  logic               clk_i,
  input  logic               cancel_i,
  input  logic               running_i,

  input  logic               start_i,
  input  logic [31:LaneBits] first_i,
  input  logic [31:LaneBits] last_i,
  input  logic               room_i,
  output logic               push_o,
  output logic               last_o,
  output logic               error_o,

  output logic               reading_o,
  output logic               read_o,
  output logic [RowBits-1:0] row_o
);

  localparam int unsigned Reach = LaneBits + RowBits;

  logic [RowBits-1:0] last_row_q;
  logic allowed, at_last;

  assign allowed = running_i && first_i[31:Reach] == InputBase[31:Reach] && last_i[31:Reach] == InputBase[31:Reach];
  assign read_o  = reading_o && room_i;
  assign at_last = row_o == last_row_q;

  always_ff @(posedge clk_i) begin
    push_o  <= read_o;
    last_o  <= at_last;
    error_o <= start_i && !allowed;
    if (read_o) {reading_o, row_o} <= {!at_last, row_o + 1'b1};
    if (start_i) {reading_o, row_o, last_row_q} <= {allowed, first_i[Reach-1:LaneBits], last_i[Reach-1:LaneBits]};
    if (cancel_i) {push_o, error_o, reading_o, row_o, last_row_q} <= '0;
  end

endmodule
