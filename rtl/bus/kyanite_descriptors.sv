// The addresses and lengths of buffers. One port reads and writes, and the others, for the load unit,
// the store unit and the planner, only read. Reads are combinational.
module kyanite_descriptors
  import kyanite_pkg::*;
  import kyanite_queue_pkg::place_t;
#(
  parameter int unsigned Places = 16
) (
  input  logic                 clk_i,
  input  place_t               place_i,
  input  logic [1:0][3:0]      strobe_i,  // the address is word 0, and the length word 1
  input  logic [1:0][3:0][7:0] data_i,
  output logic [1:0][3:0][7:0] data_o,
  input  place_t [2:0]         unit_place_i,
  output descriptor_t [2:0]    descriptor_o
);

  typedef logic [$clog2(Places)-1:0] row_t;

  logic [2:0][1:0][3:0][7:0] unit_words;

  for (genvar word = 0; word < 2; word++) begin : gen_word
    for (genvar b = 0; b < 4; b++) begin : gen_byte
      logic [7:0] bytes[Places];
      always_ff @(posedge clk_i) if (strobe_i[word][b]) bytes[row_t'(place_i)] <= data_i[word][b];
      assign data_o[word][b] = bytes[row_t'(place_i)];
      for (genvar u = 0; u < 3; u++) begin : gen_unit
        assign unit_words[u][word][b] = bytes[row_t'(unit_place_i[u])];
      end
    end
  end

  for (genvar u = 0; u < 3; u++) begin : gen_unit
    assign descriptor_o[u] = '{address: unit_words[u][0], length: unit_words[u][1]};
  end

  logic unused;
  assign unused = ^{place_i, unit_place_i};

endmodule
