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
      {5'd1, 2'd1}: return 67;
      {5'd1, 2'd2}: return 135;
      {5'd2, 2'd0}: return 229;
      {5'd2, 2'd1}: return 283;
      {5'd2, 2'd2}: return 352;
      {5'd3, 2'd0}: return 450;
      {5'd3, 2'd1}: return 532;
      {5'd3, 2'd2}: return 640;
      {5'd4, 2'd0}: return 781;
      {5'd4, 2'd1}: return 787;
      {5'd4, 2'd2}: return 795;
      {5'd5, 2'd0}: return 804;
      {5'd5, 2'd1}: return 809;
      {5'd5, 2'd2}: return 814;
      {5'd6, 2'd0}: return 819;
      {5'd6, 2'd1}: return 891;
      {5'd6, 2'd2}: return 987;
      {5'd8, 2'd0}: return 1119;
      {5'd8, 2'd1}: return 1203;
      {5'd8, 2'd2}: return 1326;
      {5'd9, 2'd0}: return 1502;
      {5'd9, 2'd1}: return 1719;
      {5'd9, 2'd2}: return 1998;
      {5'd10, 2'd0}: return 2387;
      {5'd10, 2'd1}: return 2491;
      {5'd10, 2'd2}: return 2644;
      {5'd11, 2'd0}: return 2861;
      {5'd11, 2'd1}: return 2926;
      {5'd11, 2'd2}: return 3037;
      default: return 0;
    endcase
  endfunction

endpackage
