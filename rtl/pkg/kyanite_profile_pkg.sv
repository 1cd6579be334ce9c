// Generated from src/kyanite/isa by `make generate`. Do not edit.
// The `mid` profile. The microcode ROM is scheduled for these parameters.
package kyanite_profile_pkg;

  localparam kyanite_pkg::config_t Profile = '{
    lanes: 4,
    sponges: 1,
    bus_bytes: 8,
    codec_words: 4,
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
      {5'd1, 2'd1}: return 65;
      {5'd1, 2'd2}: return 131;
      {5'd2, 2'd0}: return 223;
      {5'd2, 2'd1}: return 277;
      {5'd2, 2'd2}: return 346;
      {5'd3, 2'd0}: return 444;
      {5'd3, 2'd1}: return 526;
      {5'd3, 2'd2}: return 634;
      {5'd4, 2'd0}: return 775;
      {5'd4, 2'd1}: return 781;
      {5'd4, 2'd2}: return 789;
      {5'd5, 2'd0}: return 798;
      {5'd5, 2'd1}: return 803;
      {5'd5, 2'd2}: return 808;
      {5'd6, 2'd0}: return 813;
      {5'd6, 2'd1}: return 884;
      {5'd6, 2'd2}: return 980;
      {5'd8, 2'd0}: return 1116;
      {5'd8, 2'd1}: return 1200;
      {5'd8, 2'd2}: return 1323;
      {5'd9, 2'd0}: return 1499;
      {5'd9, 2'd1}: return 1716;
      {5'd9, 2'd2}: return 1995;
      {5'd10, 2'd0}: return 2384;
      {5'd10, 2'd1}: return 2488;
      {5'd10, 2'd2}: return 2641;
      {5'd11, 2'd0}: return 2858;
      {5'd11, 2'd1}: return 2923;
      {5'd11, 2'd2}: return 3034;
      default: return 0;
    endcase
  endfunction

endpackage
