// Takes the host's accesses to the registers, the input RAM or the output RAM. Any other address, a
// read of the input and a write to the output get an error.
//
// An access at the wrong time gets none: the write is dropped, and the read gives zero. A zeroize
// can come at any moment, and must not make the processor trap.
module kyanite_window_access
  import kyanite_window_pkg::*;
  import kyanite_profile_pkg::InputBase, kyanite_profile_pkg::OutputBase;
#(
  parameter int unsigned Bytes = 8,
  parameter int unsigned RowBits = 10,
  localparam int unsigned Words = Bytes / 4
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  access_t                access_i,
  output reply_t                 reply_o,
  input  logic                   reply_taken_i,

  // These three are set for one cycle, as is whichever signal says where they go.
  output logic [11:0]            offset_o,
  output logic [3:0]             word_strobe_o,
  output logic [31:0]            word_o,

  output logic                   register_read_o,
  output logic                   register_write_o,
  input  logic                   register_read_ends_i,
  input  logic                   register_write_ends_i,
  input  logic [31:0]            register_data_i,

  output logic [RowBits-1:0]     row_o,
  output logic                   offers_o,
  input  logic                   writable_i,
  output logic [Words-1:0][3:0]  input_strobe_o,
  input  logic                   readable_i,
  output logic                   output_read_o,
  input  logic [Words-1:0][31:0] output_data_i
);

  localparam int unsigned Reach = $clog2(Bytes) + RowBits;

  logic [Reach-1:2] address_q;
  logic [Words-1:0] lane, arriving_q;
  logic sound, to_registers, to_input, from_output, asks_q, illegal_q, answered_q;

  assign sound        = access_i.valid && !access_i.malformed;
  assign to_registers = sound && access_i.address[15:12] == '0;
  assign to_input     = sound && access_i.write && access_i.address[15:Reach] == InputBase[15:Reach];
  assign from_output  = sound && !access_i.write && access_i.address[15:Reach] == OutputBase[15:Reach];

  assign offset_o      = {address_q[11:2], 2'b00};
  assign row_o         = address_q[Reach-1-:RowBits];
  assign lane          = Words'(1) << (32'(address_q) % Words);
  assign output_read_o = asks_q && readable_i;
  always_comb for (int w = 0; w < Words; w++) input_strobe_o[w] = offers_o && writable_i && lane[w] ? word_strobe_o : '0;

  always_ff @(posedge clk_i) begin
    address_q               <= access_i.address[Reach-1:2];
    {word_strobe_o, word_o} <= access_i.valid && access_i.write ? {access_i.strobe, access_i.data} : '0;
    register_read_o         <= to_registers && !access_i.write;
    register_write_o        <= to_registers && access_i.write;
    offers_o                <= to_input;
    asks_q                  <= from_output;
    illegal_q               <= access_i.valid && !(to_registers || to_input || from_output);
    arriving_q              <= output_read_o ? lane : '0;
    answered_q              <= asks_q;

    if (reply_taken_i) reply_o <= '0;
    if (illegal_q) reply_o.error <= 1'b1;
    if (illegal_q || offers_o || answered_q || register_read_ends_i || register_write_ends_i) reply_o.valid <= 1'b1;
    if (register_read_ends_i) reply_o.data <= register_data_i;
    for (int w = 0; w < Words; w++) if (arriving_q[w]) reply_o.data <= output_data_i[w];
    if (!rst_ni) {register_read_o, register_write_o, offers_o, asks_q, illegal_q, arriving_q, answered_q, reply_o} <= '0;
  end

endmodule
