// Arithmetic on a word as one 24-bit number (ML-DSA) or as two 12-bit ones (ML-KEM).
package kyanite_arith_pkg;
  import kyanite_pkg::*;

  typedef struct packed {
    logic [1:0] carry;  // out of each half; for ML-DSA, both are the carry out of the word
    word_t      sum;
  } sum_t;

  function automatic word_t modulus(logic dsa);
    return dsa ? word_t'(DsaQ) : {2{12'(KemQ)}};
  endfunction

  // value < bound, for a constant bound. As plain gates it is smaller than a carry chain.
  function automatic logic below(word_t value, int unsigned bound);
    logic less = 1'b0;
    for (int b = 0; b < 24; b++) less = bound[b] ? !value[b] || less : !value[b] && less;
    return less;
  endfunction

  // a + b, or a - b with a carry that means "no borrow". It is one carry chain: a spare bit between
  // the halves passes the carry on for ML-DSA, and catches and replaces it for ML-KEM.
  function automatic sum_t add(logic dsa, word_t a, word_t b, bit subtract);
    logic [25:0] left, right, total;
    left  = {1'b0, a[23:12], subtract ? !dsa : dsa, a[11:0]};
    right = {1'b0, b[23:12], 1'b0, b[11:0]};
    total = subtract ? left - right : left + right;
    return '{
      carry: {total[25] ^ subtract, dsa ? total[25] ^ subtract : total[12]},
      sum: {total[24:13], total[11:0]}
    };
  endfunction

  // The same on one carry chain, where the direction changes from cycle to cycle.
  function automatic sum_t add_or_subtract(logic dsa, word_t a, word_t b, logic subtract);
    logic [25:0] total;
    word_t right;
    right = b ^ {24{subtract}};
    total = 26'(({1'b0, a[23:12], dsa || subtract, a[11:0], 1'b1}
        + {1'b0, right[23:12], !dsa && subtract, right[11:0], subtract}) >> 1);
    return '{carry: {total[25], dsa ? total[25] : total[12]}, sum: {total[24:13], total[11:0]}};
  endfunction

  function automatic word_t q_where(logic dsa, logic [1:0] halves);
    return modulus(dsa) & {{12{halves[1]}}, {12{halves[0]}}};
  endfunction

  // Adds q to the halves that are negative.
  function automatic word_t add_q_where(logic dsa, logic [1:0] negative, word_t value);
    return word_t'(add(dsa, value, q_where(dsa, negative), 1'b0));
  endfunction

  // Which halves of a sum are q or more.
  function automatic logic [1:0] reaches_q(logic dsa, sum_t value);
    if (dsa) return {2{!below(value.sum, DsaQ)}};
    return value.carry | {!below(24'(value.sum[23:12]), KemQ), !below(24'(value.sum[11:0]), KemQ)};
  endfunction

  // q in each half, or 2 q where `twice` says so.
  function automatic word_t once_or_twice_q(logic dsa, logic [1:0] twice);
    word_t doubled, chosen;
    doubled = dsa ? word_t'(2 * DsaQ) : {2{12'(2 * KemQ)}};
    chosen  = {{12{twice[1]}}, {12{twice[0]}}};
    return doubled & chosen | modulus(dsa) & ~chosen;
  endfunction

endpackage
