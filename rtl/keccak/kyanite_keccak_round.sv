// One round of Keccak-f[1600] (FIPS 202, section 3.3). Lane (x, y) is element x + 5y.
module kyanite_keccak_round (
  input  logic [24:0][63:0] state_i,
  input  logic [4:0]        round_i,
  output logic [24:0][63:0] state_o
);

  typedef logic [63:0] lane_t;

  // Algorithm 2.
  function automatic logic [24:0][5:0] rho_offsets();
    logic [24:0][5:0] offsets = '0;
    int x = 1, y = 0, next_y;
    for (int t = 0; t < 24; t++) begin
      offsets[x+5*y] = 6'((t + 1) * (t + 2) / 2);
      next_y = (2 * x + 3 * y) % 5;
      x = y;
      y = next_y;
    end
    return offsets;
  endfunction

  // Algorithms 5 and 6: the seven bits of each round constant that can be set.
  function automatic logic [6:0][31:0] iota_bits();
    logic [6:0][31:0] bits = '0;
    logic [7:0] lfsr = 8'h01;
    for (int round = 0; round < 24; round++) begin
      for (int j = 0; j < 7; j++) begin
        bits[j][round] = lfsr[0];
        lfsr = {lfsr[6:0], 1'b0} ^ (lfsr[7] ? 8'h71 : 8'h00);
      end
    end
    return bits;
  endfunction

  function automatic lane_t rotate(lane_t lane, int unsigned amount);
    return lane << amount | lane >> (64 - amount);
  endfunction

  localparam logic [24:0][5:0] Rho = rho_offsets();
  localparam logic [6:0][31:0] Iota = iota_bits();

  lane_t parity[5], effect[5], round_constant;

  // Rho sends each of these bits across the whole sponge. Left free, synthesis moves theta's last
  // gate to the far end, which takes two long wires for each bit and congests an FPGA.
  (* keep *) logic [24:0][63:0] moved;

  always_comb begin
    round_constant = '0;
    for (int j = 0; j < 7; j++) round_constant[2**j-1] = Iota[j][round_i];
  end

  for (genvar x = 0; x < 5; x++) begin : gen_column
    assign parity[x] = state_i[x] ^ state_i[x+5] ^ state_i[x+10] ^ state_i[x+15] ^ state_i[x+20];
    assign effect[x] = parity[(x+4)%5] ^ rotate(parity[(x+1)%5], 1);
    for (genvar y = 0; y < 5; y++) begin : gen_lane
      // Theta, rho and pi; then chi and iota.
      assign moved[y+5*((2*x+3*y)%5)] = rotate(state_i[x+5*y] ^ effect[x], 32'(Rho[x+5*y]));
      assign state_o[x+5*y] = moved[x+5*y] ^ (~moved[(x+1)%5+5*y] & moved[(x+2)%5+5*y])
          ^ (x + y == 0 ? round_constant : '0);
    end
  end

endmodule
