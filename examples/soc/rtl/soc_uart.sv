// A UART with 8 data bits, no parity and one stop bit. It is one register, and an access stalls
// until its byte has gone or come. rts_o asks the other end for one byte, so none is ever lost.
module soc_uart
  import soc_pkg::*;
#(
  parameter int unsigned CyclesPerBit = 4
) (
  input  logic       clk_i,
  input  logic       rst_ni,

  input  logic       select_i,
  input  logic       write_i,
  input  logic [7:0] data_i,
  output response_t  response_o,

  output logic       tx_o,
  input  logic       rx_i,
  output logic       rts_o
);

  localparam int unsigned FrameBits = 10;
  typedef logic [$clog2(CyclesPerBit)-1:0] phase_t;

  // One frame at a time, in either direction, through one shift register.
  logic [FrameBits-1:0] frame_q;
  logic [3:0] bits_left_q;
  phase_t phase_q;
  logic [1:0] rx_q;
  logic idle, done_q;

  assign idle = bits_left_q == 0 && !done_q;
  assign rts_o = idle && select_i && !write_i;
  assign tx_o = bits_left_q == 0 || !write_i || frame_q[0];
  assign response_o = '{ack: done_q, data: 32'(frame_q[8:1])};

  always_ff @(posedge clk_i) begin
    rx_q   <= {rx_q[0], rx_i};
    done_q <= 1'b0;
    if (idle && select_i && (write_i || !rx_q[1])) begin
      frame_q     <= {1'b1, data_i, 1'b0};
      bits_left_q <= 4'(FrameBits);
      // A received bit is sampled in its middle.
      phase_q     <= phase_t'(write_i ? CyclesPerBit - 1 : CyclesPerBit / 2 - 1);
    end else if (bits_left_q != 0) begin
      phase_q <= phase_q - 1;
      if (phase_q == 0) begin
        frame_q     <= {rx_q[1], frame_q[FrameBits-1:1]};
        bits_left_q <= bits_left_q - 1;
        phase_q     <= phase_t'(CyclesPerBit - 1);
        done_q      <= bits_left_q == 1;
      end
    end
    if (!rst_ni) {rx_q, bits_left_q, done_q} <= {2'b11, 4'd0, 1'b0};
  end

endmodule
