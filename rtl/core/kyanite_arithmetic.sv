// The arithmetic unit that the profile lists, with its polynomial memory. The samplers fill that
// memory and the packer drains it, in the cycles that the arithmetic leaves free.
module kyanite_arithmetic
  import kyanite_pkg::*;
  import kyanite_isa_pkg::*;
  import kyanite_units_pkg::*;
#(
  parameter config_t Cfg = kyanite_profile_pkg::Profile,
  localparam int unsigned Lanes = Cfg.lanes,
  localparam int unsigned Shares = Cfg.shares,
  localparam int unsigned Samplers = Cfg.sponges
) (
  input  logic                                           clk_i,
  input  logic                                           clear_i,
  input  logic                                           wipe_i,
  input  bank_addr_t                                     wipe_addr_i,
  input  logic                                           push_i,
  input  job_t                                           job_i,
  output logic                                           retire_o,
  input  logic     [7:0]                                 random_i,       // for shuffling
  input  row_req_t [Samplers-1:0]                        fill_i,
  input  logic     [Samplers-1:0][Shares-1:0]            fill_shares_i,  // which are written
  input  word_t    [Samplers-1:0][Shares-1:0][Lanes-1:0] fill_data_i,
  output logic     [Samplers-1:0]                        fill_grant_o,
  input  row_req_t                                       drain_i,
  output logic                                           drain_grant_o,
  output word_t    [Shares-1:0][Lanes-1:0]               drain_data_o    // a cycle later
);

  if (Cfg.arithmetic != ARITHMETIC_SCHOOLBOOK && Cfg.arithmetic != ARITHMETIC_KARATSUBA) begin : gen_lanes
    localparam bit Ascending = Cfg.arithmetic == ARITHMETIC_LANES;
    localparam bit Halves = Cfg.arithmetic == ARITHMETIC_HALVED_LANES;

    bank_req_t [3:0] read, write;
    word_t [Shares-1:0][3:0][Lanes-1:0] rdata;
    word_t [Shares-1:0][1:0][Lanes-1:0] wdata;
    pass_t pass;
    order_t order;

    kyanite_poly #(.Cfg(Cfg), .Ascending(Ascending), .Halves(Halves)) u_poly (
      .pass_o (pass),
      .order_i(order),
      .read_o (read),
      .rdata_i(rdata),
      .write_o(write),
      .wdata_o(wdata),
      .*
    );

    if (Ascending) begin : gen_ascending
      logic unused;
      assign order  = '{position: pass.number, twiddle: pass.twiddle};
      assign unused = ^{pass, random_i};
    end else begin : gen_shuffled
      logic [7:0] position;

      if (Halves) begin : gen_halves
        kyanite_halved_order #(.Lanes(Lanes)) u_order (.pass_i(pass), .position_o(position), .*);
      end else begin : gen_whole
        kyanite_shuffled_order #(.Lanes(Lanes)) u_order (.pass_i(pass), .position_o(position), .*);
      end

      assign order.position = position;
      kyanite_step_twiddle u_twiddle (.pass_i(pass), .position_i(position), .twiddle_o(order.twiddle));
    end

    kyanite_poly_memory #(.Cfg(Cfg)) u_memory (
      .read_i (read),
      .rdata_o(rdata),
      .write_i(write),
      .wdata_i(wdata),
      .*
    );
  end else begin : gen_saber
    localparam bit Karatsuba = Cfg.arithmetic == ARITHMETIC_KARATSUBA;
    localparam int unsigned Width = Cfg.multiplier_width;
    localparam int unsigned Chunk = Karatsuba ? Width : 16;  // public coefficients that it takes at once
    localparam bit Staged = Cfg.pipeline_stages == 2;

    row_req_t read, write;
    logic [Lanes-1:0][12:0] rdata, wdata;
    logic [Chunk-1:0][12:0] chunk;
    logic [255:0][3:0] secret;
    logic [12:0] sums[256];
    logic read_grant, valid, ready, first, idle, zero, unused;

    kyanite_saber_unit #(.Cfg(Cfg), .Chunk(Chunk)) u_unit (
      .read_o      (read),
      .read_grant_i(read_grant),
      .rdata_i     (rdata),
      .write_o     (write),
      .wdata_o     (wdata),
      .valid_o     (valid),
      .ready_i     (ready),
      .chunk_o     (chunk),
      .first_o     (first),
      .secret_o    (secret),
      .idle_i      (idle),
      .zero_o      (zero),
      .sums_i      (sums),
      .*
    );

    if (Karatsuba) begin : gen_karatsuba
      kyanite_karatsuba #(.Width(Width), .Staged(Staged)) u_multiplier (
        .valid_i(valid), .ready_o(ready), .chunk_i(chunk), .first_i(first), .secret_i(secret),
        .idle_o(idle), .zero_i(zero), .sums_o(sums), .*
      );
    end else begin : gen_schoolbook
      kyanite_schoolbook #(.Width(Width), .Staged(Staged)) u_multiplier (
        .valid_i(valid), .ready_o(ready), .chunk_i(chunk), .first_i(first), .secret_i(secret),
        .idle_o(idle), .zero_i(zero), .sums_o(sums), .*
      );
    end

    kyanite_saber_memory #(.Cfg(Cfg)) u_memory (
      .read_i      (read),
      .read_grant_o(read_grant),
      .rdata_o     (rdata),
      .write_i     (write),
      .wdata_i     (wdata),
      .*
    );

    assign unused = ^{fill_shares_i, random_i};
  end

endmodule
