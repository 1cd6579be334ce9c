// Generated from src/kyanite/isa by `make generate`. Do not edit.
// The `mid` profile. The microcode ROM is scheduled for these parameters.
package kyanite_profile_pkg;

  localparam kyanite_pkg::config_t Profile = '{
    lanes: 4,
    sponges: 1,
    bus_bytes: 8,
    codec_words: 2,
    work_rows: 1024,
    shared_rows: 1024,
    kem: 1,
    dsa: 1
  };
  localparam int unsigned AllRows = 1024;

  // The first row of each kind of twiddle, for ML-KEM and ML-DSA.
  typedef logic [8:0] twiddle_addr_t;
  localparam twiddle_addr_t TwiddleInverse[2] = '{63, 127};
  localparam twiddle_addr_t TwiddleUntwist[2] = '{96, 192};
  localparam twiddle_addr_t TwiddleOne[2] = '{128, 256};
  localparam twiddle_addr_t TwiddleX = 129;

  function automatic kyanite_isa_pkg::pc_t entry_point(logic [4:0] op, logic [1:0] set);
    case ({op, set})
      {5'd12, 2'd0}: return 1;
      {5'd12, 2'd1}: return 6;
      {5'd12, 2'd2}: return 11;
      {5'd12, 2'd3}: return 16;
      {5'd1, 2'd0}: return 21;
      {5'd1, 2'd1}: return 69;
      {5'd1, 2'd2}: return 143;
      {5'd2, 2'd0}: return 249;
      {5'd2, 2'd1}: return 304;
      {5'd2, 2'd2}: return 384;
      {5'd3, 2'd0}: return 496;
      {5'd3, 2'd1}: return 580;
      {5'd3, 2'd2}: return 699;
      {5'd4, 2'd0}: return 859;
      {5'd4, 2'd1}: return 865;
      {5'd4, 2'd2}: return 873;
      {5'd5, 2'd0}: return 883;
      {5'd5, 2'd1}: return 888;
      {5'd5, 2'd2}: return 893;
      {5'd6, 2'd0}: return 898;
      {5'd6, 2'd1}: return 976;
      {5'd6, 2'd2}: return 1087;
      {5'd8, 2'd0}: return 1237;
      {5'd8, 2'd1}: return 1329;
      {5'd8, 2'd2}: return 1469;
      {5'd9, 2'd0}: return 1683;
      {5'd9, 2'd1}: return 1902;
      {5'd9, 2'd2}: return 2196;
      {5'd10, 2'd0}: return 2609;
      {5'd10, 2'd1}: return 2720;
      {5'd10, 2'd2}: return 2877;
      {5'd11, 2'd0}: return 3108;
      {5'd11, 2'd1}: return 3202;
      {5'd11, 2'd2}: return 3345;
      default: return 0;
    endcase
  endfunction

endpackage
