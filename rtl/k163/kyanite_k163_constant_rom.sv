// Generated from src/kyanite/k163 by `make generate`. Do not edit.
module kyanite_k163_constant_rom (
  input  logic clk_i,
  input  logic re_i,
  input  logic [5:0] raddr_i,
  output logic [47:0] rdata_o
);

  logic [47:0] rom[64] = '{
    0: 48'h000000000000,  // constant 0, word 0
    1: 48'h000000000000,  // constant 0, word 1
    2: 48'h000000000000,  // constant 0, word 2
    3: 48'h000000000000,  // constant 0, word 3
    4: 48'hFFFFFFFFFFFF,  // constant 1, word 0
    5: 48'hFFFFFFFFFFFF,  // constant 1, word 1
    6: 48'hFFFFFFFFFFFF,  // constant 1, word 2
    7: 48'hFFFFFFFFFFFF,  // constant 1, word 3
    8: 48'h000000000000,  // constant 2, word 0
    9: 48'h000000000000,  // constant 2, word 1
    10: 48'h000000000000,  // constant 2, word 2
    11: 48'h000000080000,  // constant 2, word 3
    12: 48'h000000000001,  // constant 3, word 0
    13: 48'h000000000000,  // constant 3, word 1
    14: 48'h000000000000,  // constant 3, word 2
    15: 48'h000000000000,  // constant 3, word 3
    16: 48'h000000000001,  // constant 4, word 0
    17: 48'h000000000000,  // constant 4, word 1
    18: 48'h000000000000,  // constant 4, word 2
    19: 48'h000000002000,  // constant 4, word 3
    20: 48'hCC0D99F8A5EF,  // constant 5, word 0
    21: 48'h00020108A2E0,  // constant 5, word 1
    22: 48'h000000000000,  // constant 5, word 2
    23: 48'h000000040000,  // constant 5, word 3
    24: 48'hFFFFFFFFFF5D,  // constant 6, word 0
    25: 48'hFFFFFFFFFFFF,  // constant 6, word 1
    26: 48'hFFFFFFFFFFFF,  // constant 6, word 2
    27: 48'hFFFFFFFFFFFF,  // constant 6, word 3
    28: 48'hFFFFFFFFFFFE,  // constant 7, word 0
    29: 48'hFFFFFFFFFFFF,  // constant 7, word 1
    30: 48'hFFFFFFFFFFFF,  // constant 7, word 2
    31: 48'hFFFFFFFFFFFF,  // constant 7, word 3
    32: 48'h6D5E5C94EEE8,  // constant 8, word 0
    33: 48'hAA07D793DE4E,  // constant 8, word 1
    34: 48'hC0537BBC11AC,  // constant 8, word 2
    35: 48'h00000002FE13,  // constant 8, word 3
    36: 48'hD538CCDAA3D9,  // constant 9, word 0
    37: 48'h321F2E800536,  // constant 9, word 1
    38: 48'h0FB05D38FF58,  // constant 9, word 2
    39: 48'h000000028907,  // constant 9, word 3
    default: '0
  };

  always_ff @(posedge clk_i) if (re_i) rdata_o <= rom[raddr_i];

endmodule
