// Step number count_i of an instruction. Products, squares and shifts walk a register from the
// highest word down, and a sum walks upwards with its carry. In either order a word is written
// after its last read, so the destination may be one of the operands.
module kyanite_k163_decoder
  import kyanite_k163_isa_pkg::*;
  import kyanite_k163_pkg::*;
#(
  parameter bit Serial = 1'b0,
  parameter int unsigned CountBits = 6
) (
  input  result_e                 result_i,
  input  logic [RegisterBits-1:0] destination_i,
  input  logic [RegisterBits-1:0] a_i,
  input  logic [RegisterBits-1:0] b_i,
  input  logic                    constant_i,
  input  logic                    upwards_i,
  input  logic [CountBits-1:0]    count_i,
  output step_t                   step_o
);

  localparam int TopColumn = 2 * TopWord;

  typedef struct packed {
    index_t a;
    index_t b;
    index_t destination;
    phase_e phase;
    logic   new_column;
    logic   reduce;
    logic   write;
    logic   last;
  } comba_step_t;

  typedef comba_step_t [2**CountBits-1:0] schedule_t;

  function automatic schedule_t comba_schedule();
    schedule_t steps = '0;
    int n = 0;
    for (int column = TopColumn; column >= 0; column--) begin
      steps[n].new_column = 1'b1;
      for (int i = TopWord; i >= 0; i--) begin
        int j = column - i;
        // The high half of a field element's top word is zero, and so is any product with it.
        int phases = !Serial ? 1 : i == TopWord || j == TopWord ? 2 : 3;
        if (j >= 0 && j <= TopWord) begin
          for (int phase = 0; phase < phases; phase++) begin
            steps[n].a     = index_t'(i);
            steps[n].b     = index_t'(j);
            steps[n].phase = phase_e'(phase);
            n++;
          end
        end
      end
      steps[n-1].reduce      = 1'b1;
      steps[n-1].write       = column < TopWord;
      steps[n-1].destination = index_t'(column + 1);
    end
    steps[n].new_column = 1'b1;
    steps[n].reduce     = 1'b1;
    steps[n].write      = 1'b1;
    steps[n].last       = 1'b1;
    return steps;
  endfunction

  localparam schedule_t Schedule = comba_schedule();

  comba_step_t comba;
  index_t position, index;
  logic [$bits(index_t):0] square_word;

  assign comba       = Schedule[count_i];
  assign position    = index_t'(count_i);
  assign index       = upwards_i ? position : ~position;
  assign square_word = $bits(square_word)'(TopColumn) - $bits(square_word)'(count_i);

  always_comb begin
    step_o             = '0;
    step_o.a           = '{a_i, index};
    step_o.b           = '{b_i, index};
    step_o.destination = '{destination_i, index};
    step_o.constant    = constant_i;
    step_o.write       = 1'b1;
    step_o.first       = position == '0;
    step_o.last        = position == index_t'(TopWord);
    step_o.phase       = comba.phase;
    step_o.new_column  = comba.new_column;

    unique case (result_i)
      ResultSum: begin
        step_o.use_b = 1'b1;
        step_o.add   = 1'b1;
      end
      ResultProduct: begin
        step_o.a.index           = comba.a;
        step_o.b.index           = comba.b;
        step_o.destination.index = comba.destination;
        step_o.use_b             = !comba.last;
        step_o.multiply          = 1'b1;
        step_o.reduce            = comba.reduce;
        step_o.write             = comba.write;
        step_o.last              = comba.last;
      end
      ResultSquare: begin
        step_o.a.index           = index_t'(square_word >> 1);
        step_o.b.index           = step_o.a.index;  // unused, but it must not cause a wait
        step_o.destination.index = index_t'(square_word);
        step_o.mix               = square_word[0] ? MixSpreadHigh : MixSpreadLow;
        step_o.reduce            = 1'b1;
        step_o.write             = 32'(square_word) <= TopWord;
        step_o.last              = square_word == '0;
      end
      ResultXor:    step_o.mix = MixXor;
      ResultAnd:    step_o.mix = MixAnd;
      ResultShift:  step_o.mix = MixShift;
      ResultSelect: step_o.mix = MixSelect;
      default:      step_o.mix = MixCopy;
    endcase
  end

endmodule
