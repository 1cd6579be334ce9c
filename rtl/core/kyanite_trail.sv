// Lets a LOAD follow a PACK through the stash, so that a polynomial is hashed while it is encoded.
//
// A LOAD that trails is issued when the store unit has that PACK at most. Until the PACK retires,
// the LOAD reads only below the last beat that it has written.
module kyanite_trail
  import kyanite_isa_pkg::*;
  import kyanite_keys_pkg::*;
(
  input  logic       clk_i,
  input  logic       clear_i,
  input  logic       load_push_i,
  input  job_t       job_i,
  input  logic       store_push_i,
  input  logic       store_retire_i,
  input  inner_req_t write_i,
  input  inner_req_t read_i,    // its beat counts at all times, and rises by one a cycle at most
  input  logic       trails_i,  // the load unit's present job does
  output logic       hold_o
);

  load_t load;
  queue_pos_t stores_q;
  logic [$bits(write_i.beat)-1:0] written_q;
  logic packing_q;

  assign load = job_i.payload;

  always_ff @(posedge clk_i) begin
    stores_q <= stores_q + queue_pos_t'(store_push_i) - queue_pos_t'(store_retire_i);
    if (load_push_i && load.trails) packing_q <= stores_q != '0;
    if (write_i.valid && write_i.space == SPACE_STASH) written_q <= write_i.beat;
    hold_o <= packing_q && trails_i && read_i.beat >= written_q && !store_retire_i;
    if (clear_i || store_retire_i) {packing_q, written_q} <= '0;
    if (clear_i) {stores_q, hold_o} <= '0;
  end

  logic unused;
  assign unused = ^{load, job_i, read_i};

endmodule
