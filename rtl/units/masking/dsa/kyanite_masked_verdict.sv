// Gathers the shared outcomes of any even number of tests, and unmasks only whether all passed.
// With no test since the last verdict, it has failed. Each outcome must be shared independently.
(* keep_hierarchy = "yes", syn_hier = "hard" *)
module kyanite_masked_verdict (
  input  logic       clk_i,
  input  logic       clear_i,
  input  logic       valid_i,
  input  logic [1:0] passed_i,
  input  logic       unmask_i,  // a pulse, after the last outcome
  input  logic [1:0] random_i,
  output logic       done_o,    // a pulse, after which it starts anew
  output logic       failed_o   // with done_o
);

  typedef enum logic [2:0] {
    GATHERING,
    SETTLING,
    PICKING,
    JOINING,
    DONE
  } state_e;

  state_e state_q;
  logic [1:0][1:0] pair_q;
  logic [1:0] held_q, all, picked_q;
  logic second_q, paired_q, settled, revealed_q;

  // Both of a pair change together: a shift would bring one outcome's two shares to the same gate.
  always_ff @(posedge clk_i) begin
    paired_q <= valid_i && second_q;
    if (valid_i) begin
      second_q <= !second_q;
      if (second_q) pair_q <= {passed_i[1], held_q[1], passed_i[0], held_q[0]};
      else held_q <= passed_i;
    end

    case (state_q)
      GATHERING: if (unmask_i) state_q <= SETTLING;
      SETTLING:  if (settled) state_q <= PICKING;
      PICKING:   state_q <= JOINING;
      JOINING:   state_q <= DONE;
      default:   state_q <= GATHERING;
    endcase
    picked_q   <= state_q == PICKING ? all : '0;
    revealed_q <= picked_q[0] ^ picked_q[1];

    if (clear_i) begin
      {paired_q, second_q, pair_q, held_q, picked_q, revealed_q} <= '0;
      state_q <= GATHERING;
    end
  end

  kyanite_masked_all #(.Width(2)) u_all (
    .clk_i,
    .clear_i  (clear_i || done_o),
    .valid_i  (paired_q),
    .bits_i   (pair_q),
    .random_i,
    .settled_o(settled),
    .all_o    (all)
  );

  assign done_o   = state_q == DONE;
  assign failed_o = done_o && !revealed_q;

endmodule
