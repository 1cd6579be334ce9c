// Keccak-f[1600] (FIPS 202, section 3.3) on one group of 64 / Fold slices a cycle. A step reads a
// group of all 25 lanes and writes it back, and a pass is Fold steps, from slice 0 upwards. A piece
// is one lane's part of a group. Lane (x, y) is element x + 5y.
//
// Rho is the only step that crosses groups, so a pass begins there: it is rho, pi, chi and iota, and
// then the next round's theta. A permutation is 25 passes, of which the first is only theta.
//
// Rho costs no logic. Each bit of a piece lies in the bank that is read as many groups behind as its
// lane's rotation moves it. The result takes the row that was just read, so that a bank needs one
// port, and its rows turn by that distance in every round.
module kyanite_folded_keccak
  import kyanite_keccak_pkg::*;
#(
  parameter int unsigned Fold = 4,
  localparam int unsigned Width = 64 / Fold,
  localparam int unsigned GroupBits = $clog2(Fold)
) (
  input  logic                 clk_i,
  input  logic                 clear_i,       // with write_i and zero_i, it wipes the state
  input  logic [GroupBits-1:0] sweep_i,       // counts while clear_i is set

  input  logic                 step_i,
  input  logic                 write_i,
  input  logic [GroupBits-1:0] group_i,
  input  logic                 zero_i,        // the pass leaves zeros
  input  logic                 chi_i,         // it has rho, pi, chi and iota
  input  logic                 theta_i,       // and the next pass then has chi
  input  logic [4:0]           round_i,
  input  logic [24:0]          ends_i,        // these lanes' last bit is flipped before theta

  input  logic [4:0]           lane_i,
  input  logic [Width-1:0]     piece_i,       // added to that lane, in a pass without theta
  output logic [Width-1:0]     piece_o        // of that lane, in a pass without chi
);

  localparam int unsigned Lanes = MaxRateBytes / 8;

  typedef logic [Width-1:0] piece_t;

  // Rho moves a piece by whole groups and a turn. The top bits, which the turn pushes out, go one
  // group further.
  function automatic int unsigned groups(int unsigned lane);
    return 32'(Rho[lane]) / Width;
  endfunction

  function automatic int unsigned turn(int unsigned lane);
    return 32'(Rho[lane]) % Width;
  endfunction

  // How many bits a bank holds of the lanes before this one.
  function automatic int unsigned bits_before(int unsigned bank, int unsigned lane);
    int unsigned bits = 0;
    for (int unsigned l = 0; l < lane; l++) begin
      if (groups(l) == bank) bits += Width - turn(l);
      if ((groups(l) + 1) % Fold == bank) bits += turn(l);
    end
    return bits;
  endfunction

  // Each lane's x or y. Entries are padded to a power of two, so that an index needs no multiplication.
  function automatic logic [31:0][3:0] coordinates(bit of_y);
    logic [31:0][3:0] entries;
    for (int lane = 0; lane < 32; lane++) entries[lane] = 4'(of_y ? lane / 5 : lane % 5);
    return entries;
  endfunction

  localparam logic [31:0][3:0] Columns = coordinates(0), Planes = coordinates(1);

  piece_t stored[25], result[25];
  logic last_group;

  assign last_group = group_i == '1;

  // In fours, since a LUT picks one of four. The rate's last lane is the only one of its four.
  (* keep *) piece_t picked[Lanes/4];

  for (genvar four = 0; four < Lanes / 4; four++) begin : gen_pick
    assign picked[four] = stored[{3'(four), lane_i[1:0]}];
  end
  assign piece_o = !lane_i[4] ? picked[{1'b0, lane_i[3:2]}] : lane_i[2] ? stored[Lanes-1] : picked[4];

  for (genvar b = 0; b < Fold; b++) begin : gen_bank
    localparam int unsigned Count = bits_before(b, 25);

    logic [Count-1:0] rows[Fold];
    logic [Count-1:0] read, written;
    logic [GroupBits-1:0] row_q, inverse, row;

    // The inversions cost nothing. Without them, Yosys moves the register into the RAM, and then
    // gives that a second port.
    assign inverse = ~row_q;
    assign row     = ~inverse;
    assign read    = rows[row];

    for (genvar l = 0; l < 25; l++) begin : gen_part
      localparam int unsigned At = bits_before(b, l);
      localparam int unsigned Bits = bits_before(b, l + 1) - At;
      localparam int unsigned Low = groups(l) == b ? 0 : Width - Bits;

      if (Bits > 0) begin : gen_held
        assign stored[l][Low+:Bits] = read[At+:Bits];
        assign written[At+:Bits]    = result[l][Low+:Bits];
      end
    end

    always_ff @(posedge clk_i) begin
      if (write_i) rows[row] <= written;
      if (step_i) row_q <= row_q + (theta_i && last_group ? GroupBits'(1 - b) : GroupBits'(1));
      if (clear_i) row_q <= sweep_i;
    end
  end

  // Left free, synthesis copies these gates into their readers, which takes half as many LUTs again.
  (* keep *) piece_t mixed[25];
  (* keep *) piece_t parity[5], effect[5];
  (* keep *) logic [4:0] in_column, in_plane;
  piece_t moved[25];
  lane_t constant;
  logic [4:0] carry_q;  // the parities of the slice before this group
  logic [4:0] wrap_q;   // and of slice 63, which slice 0 was written too early for

  assign constant = round_constant(round_i);

  for (genvar x = 0; x < 5; x++) begin : gen_column
    assign parity[x] = mixed[x] ^ mixed[x+5] ^ mixed[x+10] ^ mixed[x+15] ^ mixed[x+20];

    // A piece takes theta's way in: it is the effect on its column, which only its plane heeds.
    assign in_column[x] = Columns[lane_i] == 4'(x);
    assign in_plane[x]  = theta_i || Planes[lane_i] == 4'(x);
    assign effect[x]    = theta_i ? parity[(x+4)%5] ^ {parity[(x+1)%5][Width-2:0], carry_q[(x+1)%5]}
                                  : piece_i & {Width{in_column[x]}};

    always_ff @(posedge clk_i) begin
      carry_q[x] <= theta_i && !last_group && parity[x][Width-1];
      if (last_group || clear_i) wrap_q[x] <= theta_i && parity[x][Width-1];
    end

    for (genvar y = 0; y < 5; y++) begin : gen_lane
      localparam int unsigned Lane = x + 5 * y;
      localparam int unsigned Turn = turn(Lane);

      piece_t whole, chi;
      logic late;

      assign late  = wrap_q[(x+1)%5] && group_i == GroupBits'(groups(Lane));
      assign whole = stored[Lane] ^ Width'(late);
      assign moved[y+5*((2*x+3*y)%5)] = whole << Turn | whole >> (Width - Turn);
      assign chi = moved[Lane] ^ (~moved[(x+1)%5+5*y] & moved[(x+2)%5+5*y])
          ^ (Lane == 0 ? constant[group_i*Width+:Width] : '0);
      assign mixed[Lane] = chi_i ? chi : stored[Lane] ^ {ends_i[Lane] && last_group, (Width - 1)'(0)};
      assign result[Lane] = zero_i ? '0 : mixed[Lane] ^ (effect[x] & {Width{in_plane[y]}});
    end
  end

endmodule
