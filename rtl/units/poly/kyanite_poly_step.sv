// What one step of a pass reads, computes and writes. It is combinational.
//
// While its span is at least a row, a layer pairs whole rows. The remaining layers pair
// neighbouring rows and rotate the words among the lanes, which brings each lane bit to the row
// position in turn and ends in natural order.
module kyanite_poly_step
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_poly_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile,
  parameter bit Completes = 1'b1,  // an inverse transform needs no pass after it
  localparam int unsigned RowBits = 8 - $clog2(Cfg.lanes)
) (
  input  logic               step_i,
  input  job_t               job_i,
  input  logic               dsa_i,
  input  logic               layered_i,
  input  logic [2:0]         layer_i,
  input  logic [RowBits-1:0] span_mask_i,  // the distance between a butterfly's rows, less one
  input  logic [RowBits-1:0] position_i,   // of the step in its pass
  input  logic               gathers_i,    // the first row alone, ahead of the step's second
  input  logic               retire_i,
  output bank_req_t [3:0]    read_o,
  output operands_t          operands_o,
  output results_t           results_o
);

  transform_t transform;
  mac_t mac;
  scale_t scale;
  assign transform = job_i.payload;
  assign mac       = job_i.payload;
  assign scale     = job_i.payload;

  logic [1:0][RowBits-1:0] rows;
  always_comb begin
    rows = {2{position_i}};
    if (layered_i) begin
      rows[0] = (position_i & span_mask_i) | (position_i & ~span_mask_i) << 1;
      rows[1] = rows[0] | ({span_mask_i[RowBits-2:0], 1'b1} & ~span_mask_i);
    end
  end

  // The bank of a tile's first row in this step, which has the parity of the position.
  function automatic bank_t bank(logic memory, logic odd_tile);
    return {memory, bank_of(odd_tile, 8'(position_i))};
  endfunction

  // The address of whichever of the two rows lies in that bank.
  function automatic bank_addr_t address(logic [4:0] tile, logic odd_bank);
    return bank_addr(Cfg.lanes, dsa_i, tile, 7'(rows[bank_of(tile[0], 8'(position_i))^odd_bank] >> 1));
  endfunction

  logic [5:0] source, u, w, y;
  logic scales, pairs, crosses, multiplies, inverse, begun, last_layer, adds, neighbours, reads_y;
  logic [1:0] writes;  // of a layer's two rows

  assign scales     = job_i.opcode == OP_SCALE;
  assign pairs      = Cfg.fused_passes && Cfg.kem && job_i.opcode == OP_MAC_PAIR;
  assign crosses    = Cfg.fused_passes && Cfg.kem && job_i.opcode == OP_MAC_CROSS;
  assign multiplies = !layered_i && !scales;
  assign inverse    = layered_i && transform.inverse;
  assign begun      = Completes && Cfg.dsa && transform.begun;
  assign neighbours = layered_i && span_mask_i == '0;
  assign last_layer = layered_i && layer_i == (dsa_i ? 3'd7 : 3'd6);
  assign adds       = Completes && last_layer && inverse && transform.has_addend;
  assign reads_y    = (pairs || crosses) && mac.has_y;
  assign source     = layered_i && layer_i != (begun ? 3'(BegunLayers) : '0) ? mac.dst : mac.v;
  assign u          = layered_i ? source : mac.u;
  assign w          = Completes && layered_i ? {1'b1, transform.addend[4:0]} : mac.w;
  assign y          = adds ? w ^ 6'd1 : reads_y ? mac.y : u;
  assign writes     = {!gathers_i, gathers_i || !(Completes && last_layer && inverse && position_i == '0)};

  always_comb begin
    operands_o.mode = '{
      dsa: dsa_i,
      inverse: inverse || pairs,
      adds: adds,
      gathers: gathers_i,
      digit: Completes && dsa_i && scales ? scale.digit : DIGIT_NONE,
      spread: crosses ? mac.half : HALF_NONE
    };
    operands_o.has_u     = step_i && (layered_i || mac.has_u);
    operands_o.has_y     = step_i && (adds || reads_y || (operands_o.has_u && !inverse && !pairs));
    operands_o.public_u  = scales && scale.public_u;
    operands_o.u_bank    = bank(u[5], u[0]);
    operands_o.v_bank    = bank(source[5], source[0]) ^ bank_t'(layered_i);
    operands_o.w_bank    = bank(w[5], w[0]);
    operands_o.y_bank    = bank(y[5], y[0]);
    operands_o.unshuffle = neighbours && inverse;
    operands_o.times_x   = !dsa_i && scales && scale.factor == FACTOR_X;
    operands_o.swap_v    = operands_o.times_x || crosses;
    operands_o.transpose = pairs;
    if (!multiplies) operands_o.w_source = W_TWIDDLE;
    else if (dsa_i || crosses) operands_o.w_source = W_WORD;
    else operands_o.w_source = job_i.opcode == OP_MAC_ODD ? W_ODD : W_EVEN;

    results_o.shuffle = neighbours && !inverse;
    results_o.swap    = bank_of(mac.dst[0], 8'(position_i)) ^ (multiplies && (mac.subtract || pairs));
    results_o.retire  = step_i && retire_i;

    for (int b = 0; b < 4; b++) begin
      logic is_u, is_v, is_w, is_y, is_dst, second_row;
      is_u = !layered_i && mac.has_u && operands_o.u_bank == bank_t'(b);
      is_v = layered_i ? source[5] == b[1] : operands_o.v_bank == bank_t'(b);
      is_w = (multiplies && operands_o.w_bank == bank_t'(b)) || (adds && b[1]);
      is_y = reads_y && operands_o.y_bank == bank_t'(b);
      read_o[b].valid = step_i && (is_u || is_v || is_w || is_y);
      read_o[b].addr  = address(is_u ? mac.u[4:0] : is_w ? w[4:0] : is_y ? mac.y[4:0] : source[4:0], b[0]);

      is_dst     = mac.dst[5] == b[1];
      second_row = bank_of(mac.dst[0], 8'(position_i)) != b[0];
      results_o.write[b].valid = step_i && (layered_i
          ? (is_dst || (last_layer && transform.has_copy)) && writes[second_row]
          : is_dst && !second_row);
      results_o.write[b].addr = address(b[1] && !is_dst ? transform.copy[4:0] : mac.dst[4:0], b[0]);
    end
  end

  logic unused;
  assign unused = ^{transform, mac, scale, u, y};

endmodule
