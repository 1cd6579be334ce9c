// A unit's instruction queue. The scoreboard keeps it from overflowing, so it has no ready signal.
// A reader keeps its own position, and may look ahead or back among the instructions that have not
// retired. The queue is empty for a reader whose position equals tail_o.
module kyanite_queue
  import kyanite_isa_pkg::*;
#(
  parameter int unsigned Readers = 1
) (
  input  logic                     clk_i,
  input  logic                     clear_i,
  input  logic                     push_i,
  input  job_t                     job_i,
  output queue_pos_t               tail_o,
  input  queue_pos_t [Readers-1:0] position_i,
  output job_t       [Readers-1:0] job_o
);

  localparam int unsigned IndexBits = $clog2(QueueDepth);

  logic [$bits(job_t)-1:0] jobs[QueueDepth];

  always_ff @(posedge clk_i) begin
    if (push_i) jobs[tail_o[IndexBits-1:0]] <= job_i;
    if (clear_i) tail_o <= '0;
    else if (push_i) tail_o <= tail_o + 1'b1;
  end

  for (genvar r = 0; r < Readers; r++) begin : gen_reader
    assign job_o[r] = jobs[IndexBits'(position_i[r])];
  end

endmodule
