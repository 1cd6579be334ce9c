// The bytes of a LITERAL, and whether the buffer whose length they give is too long for it.
//
// The core encodes these lengths itself. A host that could would be able to pass one of the KDF's
// inputs off as a KMAC of its own.
module kyanite_literal
  import kyanite_isa_pkg::*;
(
  input  literal_t    literal_i,
  input  logic [31:0] size_i,        // of its buffer
  input  logic        prehash_i,
  input  logic [15:0] attributes_i,
  output logic [23:0] bytes_o,
  output logic        third_byte_o,  // a length takes one more than the two of `count`
  output logic        too_long_o
);

  logic [15:0] constant;
  logic [7:0] low, high;
  logic is_length;

  assign constant     = {literal_i.high, literal_i.low};
  assign {high, low}  = {size_i[12:0], 3'b0};
  assign is_length    = literal_i.form inside {FORM_LEFT_LENGTH, FORM_RIGHT_LENGTH};
  assign third_byte_o = is_length && high != '0;
  assign too_long_o   = literal_i.prefix ? size_i[31:8] != '0 : is_length && size_i > 32'(constant);

  // SP 800-185, section 2.3.1.
  always_comb begin
    case (literal_i.form)
      FORM_LEFT_LENGTH:  bytes_o = third_byte_o ? {low, high, 8'd2} : {low, low, 8'd1};
      FORM_RIGHT_LENGTH: bytes_o = third_byte_o ? {8'd2, low, high} : {8'd2, 8'd1, low};
      FORM_ATTRIBUTES:   bytes_o = {low, attributes_i};
      default:           bytes_o = {low, literal_i.prefix ? {size_i[7:0], 7'b0, prehash_i} : constant};
    endcase
  end

  logic unused;
  assign unused = ^literal_i;

endmodule
