// The address of the twiddle for any step of a pass, as kyanite_poly_control would have counted up to
// it. It is combinational.
module kyanite_step_twiddle
  import kyanite_units_pkg::*;
(
  input  pass_t       pass_i,
  input  logic [7:0]  position_i,
  output logic [11:0] twiddle_o
);

  logic [7:0] block, distance;

  always_comb begin
    block = position_i;
    for (int b = 0; b < 7; b++) if (pass_i.span_mask[b]) block = position_i >> (b + 1);
    if (!pass_i.layered) begin
      distance = pass_i.factor == kyanite_isa_pkg::FACTOR_X ? position_i
          : 8'(pass_i.factor == kyanite_isa_pkg::FACTOR_UNTWIST && position_i != '0);
    end else if (pass_i.inverse && pass_i.span_mask != '0) begin
      distance = block << 1 | 8'((position_i & pass_i.span_mask) != '0);
    end else begin
      distance = block;
    end
  end

  assign twiddle_o = pass_i.first_twiddle + 12'(distance);

  logic unused;
  assign unused = ^pass_i;

endmodule
