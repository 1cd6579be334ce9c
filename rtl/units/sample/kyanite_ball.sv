// SampleInBall (FIPS 204, algorithm 29). It shuffles the challenge in a small memory at two cycles
// a coefficient, then reads it out in order and leaves the memory zero.
//
// With Quarters, each quarter of the challenge has a memory of its own. begun_i then reads all four
// at once, four times over, for kyanite_ball_layers.
module kyanite_ball #(
  parameter int unsigned Words = 2,
  parameter bit Quarters = 1'b0
) (
  input  logic                  clk_i,
  input  logic                  clear_i,
  input  logic [7:0]            sweep_i,   // counts while clear_i is set
  input  logic                  start_i,
  input  logic [5:0]            weight_i,
  input  logic                  begun_i,
  input  logic                  byte_valid_i,
  output logic                  byte_ready_o,
  input  logic [7:0]            byte_i,
  output logic                  valid_o,   // set from the last placement until the last read
  input  logic                  ready_i,
  output logic [Words-1:0][1:0] words_o,   // 2 minus each coefficient, or that of the first quarter
  output logic [Words-1:0][3:1][1:0] others_o,  // the other quarters' cells, or zero
  output logic [1:0]            quarter_o
);

  localparam int unsigned WordBits = $clog2(Words);
  localparam int unsigned Banks = Quarters ? 4 : 1;
  localparam int unsigned Span = 256 / Banks;

  typedef enum logic [2:0] {
    IDLE,
    SIGNS,
    PICK,
    MOVE,  // c[i] = c[j]
    SET,   // c[j] = the next sign, while the next j is picked
    READ
  } state_e;

  state_e state_q;
  logic [7:0][7:0] signs_q;
  logic [5:0] count_q;  // sign bytes taken, then signs used
  logic [7:0] i_q, j_q;
  logic begun_q, finished_q, sign_q, picked;

  assign byte_ready_o = state_q inside {SIGNS, PICK} || (state_q == SET && !finished_q);
  assign picked       = byte_valid_i && byte_i <= i_q;
  assign valid_o      = state_q == READ;

  // A cell is {nonzero, negative}.
  logic [Words-1:0][1:0] cells;
  logic [7:0] write_at;
  logic [1:0] written;
  logic erase, together;

  assign together  = Quarters && begun_q && valid_o;
  assign quarter_o = j_q[7:6];
  assign erase     = clear_i || (valid_o && ready_i && 32'(j_q) / Span == Banks - 1);
  assign write_at  = clear_i ? sweep_i << WordBits : state_q == MOVE ? i_q : j_q;
  assign written   = erase ? '0 : state_q == MOVE ? cells[32'(j_q)%Words] : {1'b1, sign_q};

  for (genvar w = 0; w < Words; w++) begin : gen_word
    logic [Banks-1:0][1:0] banks;

    for (genvar b = 0; b < Banks; b++) begin : gen_bank
      logic [1:0] memory[Span/Words];
      always_ff @(posedge clk_i) begin
        if (erase || (state_q inside {MOVE, SET} && 32'(write_at) % Words == w && 32'(write_at) / Span == b)) begin
          memory[write_at[$clog2(Span)-1:WordBits]] <= written;
        end
      end
      assign banks[b] = memory[j_q[$clog2(Span)-1:WordBits]];
    end

    for (genvar n = 1; n < 4; n++) begin : gen_other
      assign others_o[w][n] = {together && banks[n%Banks][1], banks[n%Banks][0]};
    end
    assign cells[w]   = banks[together ? 0 : 32'(j_q) / Span];
    assign words_o[w] = {!cells[w][1] || cells[w][0], cells[w][1]};
  end

  always_ff @(posedge clk_i) begin
    case (state_q)
      SIGNS: begin
        if (byte_valid_i) begin
          signs_q <= {byte_i, signs_q[7:1]};
          count_q[2:0] <= count_q[2:0] + 1'b1;
          if (count_q[2:0] == '1) state_q <= PICK;
        end
      end
      PICK, SET: begin
        j_q     <= finished_q ? '0 : byte_i;
        state_q <= finished_q ? READ : picked ? MOVE : PICK;
      end
      MOVE: begin
        {finished_q, i_q} <= 9'(i_q) + 1'b1;
        sign_q  <= signs_q[count_q[5:3]][count_q[2:0]];
        count_q <= count_q + 1'b1;
        state_q <= SET;
      end
      READ: begin
        if (ready_i) begin
          j_q <= j_q + 8'(Words);
          if (j_q == 8'(256 - Words)) state_q <= IDLE;
        end
      end
      default: begin
        {count_q, finished_q} <= '0;
        {begun_q, i_q} <= {begun_i, -8'(weight_i)};
        if (start_i) state_q <= SIGNS;
      end
    endcase
    if (clear_i) begin
      {signs_q, count_q, i_q, j_q, begun_q, finished_q, sign_q} <= '0;
      state_q <= IDLE;
    end
  end

endmodule
