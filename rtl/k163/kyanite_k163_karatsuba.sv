// A combinational product of two polynomials over GF(2), by Levels levels of Karatsuba's method
// above schoolbook products.
module kyanite_k163_karatsuba #(
  parameter int unsigned Width  = 48,
  parameter int unsigned Levels = 1
) (
  input  logic [Width-1:0]   a_i,
  input  logic [Width-1:0]   b_i,
  output logic [2*Width-1:0] product_o
);

  if (Width % 2 ** Levels != 0) begin : g_illegal
    $error("Width must halve Levels times");
  end

  if (Levels == 0) begin : g_schoolbook
    // Three terms fill a six-input LUT, so they are summed in threes.
    localparam int unsigned Groups = (Width + 2) / 3;

    for (genvar k = 0; k < 2 * Width; k++) begin : g_coefficient
      localparam int unsigned First = k < Width ? 0 : k - Width + 1;
      logic [Groups-1:0] sums;

      always_comb begin
        sums = '0;
        for (int unsigned i = First; i < Width && i <= k; i++) begin
          sums[(i-First)/3] ^= a_i[i] & b_i[k-i];
        end
      end
      assign product_o[k] = ^sums;
    end
  end else begin : g_split
    localparam int unsigned Half = Width / 2;

    logic [2:0][Half-1:0] a, b;
    logic [2:0][Width-1:0] part;

    assign a = {a_i[Half+:Half], a_i[Half+:Half] ^ a_i[0+:Half], a_i[0+:Half]};
    assign b = {b_i[Half+:Half], b_i[Half+:Half] ^ b_i[0+:Half], b_i[0+:Half]};

    for (genvar i = 0; i < 3; i++) begin : g_part
      kyanite_k163_karatsuba #(
        .Width (Half),
        .Levels(Levels - 1)
      ) u_part (
        .a_i      (a[i]),
        .b_i      (b[i]),
        .product_o(part[i])
      );
    end

    assign product_o = {part[2], part[0]} ^ {Half'(0), part[0] ^ part[1] ^ part[2], Half'(0)};
  end

endmodule
