// X25519 as a list of steps: the function of RFC 7748, section 5.
package kyanite_x25519_program_pkg;
  import kyanite_x25519_pkg::*;

  typedef struct packed {
    step_t      step;
    logic       awaited;    // the next step needs this one's result
    logic [6:0] squarings;  // of the target, after the step
  } line_t;

  typedef logic [5:0] line_number_t;

  function automatic operand_t plus(register_e first, register_e second);
    return '{first, 1'b0, second};
  endfunction

  function automatic operand_t minus(register_e first, register_e second);
    return '{first, 1'b1, second};
  endfunction

  function automatic operand_t just(register_e register);
    return plus(register, ZERO);
  endfunction

  function automatic line_t line(step_kind_e kind, register_e target, operand_t left, operand_t right);
    return '{'{kind, target, left, right}, 1'b0, '0};
  endfunction

  function automatic line_t product(register_e target, operand_t left, operand_t right);
    return line(STEP_PRODUCT, target, left, right);
  endfunction

  function automatic line_t awaited(line_t unawaited);
    line_t result;
    result         = unawaited;
    result.awaited = 1'b1;
    return result;
  endfunction

  function automatic line_t times(register_e target, register_e left, register_e right);
    return awaited(product(target, just(left), just(right)));
  endfunction

  // target = source^(2^count)
  function automatic line_t squared(register_e target, register_e source, logic [6:0] count);
    line_t result;
    result           = times(target, source, source);
    result.squarings = count - 1'b1;
    return result;
  endfunction

  // The multiplier adds and subtracts as it reads, so these take no step.
  localparam operand_t A = plus(X_2, Z_2);
  localparam operand_t B = minus(X_2, Z_2);
  localparam operand_t C = plus(X_3, Z_3);
  localparam operand_t D = minus(X_3, Z_3);
  localparam operand_t E = minus(AA, BB);

  // The lines from LadderFirst to LadderLast run for each bit of the scalar, from 254 down.
  localparam line_number_t LadderFirst = 5;
  localparam line_number_t LadderLast = 14;
  localparam line_number_t LastLine = 40;

  // Unless a result is awaited, a whole product lies between it and its first use.
  function automatic line_t line_at(line_number_t number);
    case (number)
      0:  return line(STEP_INPUT, X_1, just(ONE), just(ZERO));  // x_1 = u
      1:  return product(X_2, just(ONE), just(ONE));            // x_2 = 1
      2:  return product(Z_2, just(ONE), just(ZERO));           // z_2 = 0
      3:  return product(X_3, just(ONE), just(X_1));            // x_3 = u
      4:  return times(Z_3, ONE, ONE);                          // z_3 = 1

      5:  return product(AA, A, A);                                   // AA = A^2
      6:  return product(BB, B, B);                                   // BB = B^2
      7:  return product(DA, D, A);                                   // DA = D * A
      8:  return product(CB, C, B);                                   // CB = C * B
      9:  return line(STEP_SMALL, A24_E, E, just(A24));
      10: return product(X_2, just(AA), just(BB));                    // x_2 = AA * BB
      11: return product(T, minus(DA, CB), minus(DA, CB));
      12: return product(Z_2, E, plus(AA, A24_E));                    // z_2 = E * (AA + a24 * E)
      13: return product(Z_3, just(X_1), just(T));                    // z_3 = x_1 * (DA - CB)^2
      14: return awaited(product(X_3, plus(DA, CB), plus(DA, CB)));   // x_3 = (DA + CB)^2

      // z_2^(p - 2), where p - 2 = (2^250 - 1) * 2^5 + 11.
      15: return squared(POWER_2, Z_2, 1);
      16: return squared(T, POWER_2, 2);
      17: return times(POWER_9, T, Z_2);
      18: return times(POWER_11, POWER_9, POWER_2);
      19: return squared(T, POWER_11, 1);
      20: return times(ONES_5, T, POWER_9);
      21: return squared(T, ONES_5, 5);
      22: return times(ONES_10, T, ONES_5);
      23: return squared(T, ONES_10, 10);
      24: return times(ONES_20, T, ONES_10);
      25: return squared(T, ONES_20, 20);
      26: return times(T, T, ONES_20);
      27: return squared(T, T, 10);
      28: return times(ONES_50, T, ONES_10);
      29: return squared(T, ONES_50, 50);
      30: return times(ONES_100, T, ONES_50);
      31: return squared(T, ONES_100, 100);
      32: return times(T, T, ONES_100);
      33: return squared(T, T, 50);
      34: return times(T, T, ONES_50);
      35: return squared(T, T, 5);
      36: return times(T, T, POWER_11);

      37: return times(X_2, X_2, T);  // x_2 * z_2^(p - 2)
      38: return awaited(line(STEP_ESTIMATE, T, just(ZERO), just(X_2)));
      39: return awaited(line(STEP_QUOTIENT, T, just(ZERO), just(X_2)));
      default: return awaited(line(STEP_OUTPUT, T, just(ZERO), just(X_2)));
    endcase
  endfunction

endpackage
