// What the second run needs of the first: a seed from the entropy port, and the μ of a message that
// came in fragments. The masks' own seed comes first, so the command's overwrites it.
module kyanite_kept
  import kyanite_keys_pkg::*;
  import kyanite_work_pkg::*;
(
  input  logic       clk_i,
  input  logic       sweep_i,
  input  logic [4:0] sweep_row_i,
  input  logic       first_run_i,
  input  access_t    access_i,
  input  beat_data_t read_data_i,
  output beat_data_t read_data_o,
  output logic       undrawn_o     // the first run lacked this word of its seed
);

  beat_data_t seed, mu;
  logic [4:0] drawn_row_q;
  logic drawn_q, was_drawn, reads_seed, reads_mu, read_seed_q, read_mu_q;

  assign reads_seed  = access_i.read.valid && access_i.read.space == SPACE_KEPT_SEED;
  assign reads_mu    = access_i.read.valid && access_i.read.space == SPACE_KEPT_MU;
  assign read_data_o = read_data_i | (read_seed_q ? seed : '0) | (read_mu_q ? mu : '0);
  assign undrawn_o   = read_seed_q && !was_drawn;

  always_ff @(posedge clk_i) begin
    drawn_q     <= first_run_i && access_i.read.valid && access_i.read.space == SPACE_ENTROPY;
    drawn_row_q <= access_i.read.beat[4:0];
    {read_seed_q, read_mu_q} <= {reads_seed, reads_mu};
  end

  // In a wipe both kinds of data are zero, and so is the address of a read.
  kyanite_ram #(.Width(33), .Depth(32)) u_seed (
    .clk_i,
    .we_i   (sweep_i || drawn_q),
    .waddr_i(sweep_i ? sweep_row_i : drawn_row_q),
    .wdata_i({!sweep_i, read_data_i}),
    .re_i   (sweep_i ? sweep_row_i[0] : reads_seed),
    .raddr_i(access_i.read.beat[4:0]),
    .rdata_o({was_drawn, seed})
  );

  kyanite_ram #(.Width(32), .Depth(16)) u_mu (
    .clk_i,
    .we_i   (sweep_i || (first_run_i && access_i.write.valid && access_i.write.space == SPACE_KEPT_MU)),
    .waddr_i(sweep_i ? sweep_row_i[3:0] : access_i.write.beat[3:0]),
    .wdata_i(access_i.data),
    .re_i   (sweep_i ? sweep_row_i[0] : reads_mu),
    .raddr_i(access_i.read.beat[3:0]),
    .rdata_o(mu)
  );

  logic unused;
  assign unused = ^access_i;

endmodule
