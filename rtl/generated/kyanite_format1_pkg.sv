// Generated from src/kyanite/_spec by `make generate`. Do not edit.
package kyanite_format1_pkg;
  import kyanite_isa_pkg::*;

  function automatic instruction_t from_format1(logic [35:0] word);
    opcode_e opcode;
    unit_e unit;
    logic [35:0] payload;
    payload = '0;
    case (word[35:32])
      4'd1: begin
        opcode = OP_TRANSFORM;
        payload[0+:6] = word[0+:6];  // dst
        payload[6+:6] = word[6+:6];  // v
        payload[12+:6] = word[12+:6];  // copy
        payload[18+:1] = word[18+:1];  // has_copy
        payload[19+:1] = word[19+:1];  // inverse
        payload[20+:1] = word[20+:1];  // paired
        payload[21+:1] = word[21+:1];  // dsa
      end
      4'd2: begin
        opcode = OP_MAC;
        payload[0+:6] = word[0+:6];  // dst
        payload[6+:6] = word[6+:6];  // v
        payload[12+:6] = word[12+:6];  // u
        payload[18+:6] = word[18+:6];  // w
        payload[24+:1] = word[24+:1];  // has_u
        payload[25+:1] = word[25+:1];  // subtract
      end
      4'd3: begin
        opcode = OP_MAC_EVEN;
        payload[0+:6] = word[0+:6];  // dst
        payload[6+:6] = word[6+:6];  // v
        payload[12+:6] = word[12+:6];  // u
        payload[18+:6] = word[18+:6];  // w
        payload[24+:1] = word[24+:1];  // has_u
        payload[25+:1] = word[25+:1];  // subtract
      end
      4'd4: begin
        opcode = OP_MAC_ODD;
        payload[0+:6] = word[0+:6];  // dst
        payload[6+:6] = word[6+:6];  // v
        payload[12+:6] = word[12+:6];  // u
        payload[18+:6] = word[18+:6];  // w
        payload[24+:1] = word[24+:1];  // has_u
        payload[25+:1] = word[25+:1];  // subtract
      end
      4'd5: begin
        opcode = OP_SCALE;
        payload[0+:6] = word[0+:6];  // dst
        payload[6+:6] = word[6+:6];  // v
        payload[12+:6] = word[12+:6];  // u
        payload[18+:2] = word[18+:2];  // factor
        payload[20+:1] = word[20+:1];  // public_u
        payload[21+:1] = word[21+:1];  // dsa
        payload[24+:1] = word[24+:1];  // has_u
      end
      4'd6: begin
        opcode = OP_SAMPLE;
        payload[0+:5] = word[0+:5];  // dst
        payload[5+:5] = word[5+:5];  // format
        payload[11+:1] = word[10+:1];  // sampler
        payload[13+:2] = word[11+:2];  // nonce_bytes
        payload[15+:1] = word[13+:1];  // add_counter
        payload[16+:6] = word[14+:6];  // low
        payload[22+:6] = word[20+:6];  // high
      end
      4'd7: begin
        opcode = OP_UNPACK;
        payload[0+:5] = word[0+:5];  // dst
        payload[5+:5] = word[5+:5];  // format
        payload[11+:1] = word[10+:1];  // sampler
      end
      4'd8: begin
        opcode = OP_LOAD;
        payload[0+:3] = word[0+:3];  // buffer
        payload[4+:9] = word[3+:9];  // offset
        payload[16+:8] = word[12+:8];  // length
        payload[25+:2] = word[20+:2];  // absorb
        payload[28+:2] = word[22+:2];  // hash
        payload[31+:1] = word[24+:1];  // sampler
        payload[33+:1] = word[25+:1];  // to_sampler
        payload[34+:1] = word[26+:1];  // to_store
      end
      4'd9: begin
        opcode = OP_LOAD_SELECT;
        payload[0+:3] = word[0+:3];  // buffer
        payload[4+:9] = word[3+:9];  // offset
        payload[16+:8] = word[12+:8];  // length
        payload[25+:2] = word[20+:2];  // absorb
        payload[28+:2] = word[22+:2];  // hash
        payload[31+:1] = word[24+:1];  // sampler
        payload[33+:1] = word[25+:1];  // to_sampler
        payload[34+:1] = word[26+:1];  // to_store
      end
      4'd10: begin
        opcode = OP_LITERAL;
        payload[0+:8] = word[0+:8];  // low
        payload[8+:8] = word[8+:8];  // high
        payload[16+:2] = word[16+:2];  // count
        payload[18+:1] = word[18+:1];  // prefix
        payload[25+:2] = word[20+:2];  // absorb
        payload[28+:2] = word[22+:2];  // hash
        payload[31+:1] = word[24+:1];  // sampler
      end
      4'd11: begin
        opcode = OP_STORE;
        payload[0+:3] = word[0+:3];  // buffer
        payload[4+:9] = word[3+:9];  // offset
        payload[16+:2] = word[12+:2];  // sink
        payload[19+:8] = word[14+:8];  // length
        payload[28+:2] = word[22+:2];  // source
        payload[31+:1] = word[24+:1];  // sampler
      end
      4'd12: begin
        opcode = OP_PACK;
        payload[0+:3] = word[0+:3];  // buffer
        payload[4+:9] = word[3+:9];  // offset
        payload[16+:2] = word[12+:2];  // sink
        payload[19+:5] = word[14+:5];  // src
        payload[24+:5] = word[19+:5];  // format
        payload[30+:3] = word[24+:3];  // index
      end
      4'd13: begin
        opcode = OP_BRANCH;
        payload[0+:13] = word[0+:13];  // target
        payload[15+:3] = word[13+:3];  // condition
      end
      4'd14: begin
        opcode = OP_CALL;
        payload[0+:13] = word[0+:13];  // target
        payload[15+:8] = word[13+:8];  // words
      end
      4'd15: begin
        opcode = OP_CONTROL;
        payload[0+:13] = word[0+:13];  // value
        payload[15+:3] = word[13+:3];  // action
      end
      default: opcode = opcode_e'(0);
    endcase
    case (word[31:29])
      3'd0: unit = UNIT_LANES;
      3'd1: unit = UNIT_LOAD;
      3'd2: unit = UNIT_STORE;
      3'd3: unit = UNIT_SAMPLER0;
      3'd4: unit = UNIT_SAMPLER1;
      3'd6: unit = UNIT_ALL;
      3'd7: unit = UNIT_NONE;
      default: unit = UNIT_NONE;
    endcase
    return '{opcode: opcode, wait_unit: unit, wait_count: word[28:27], payload: payload};
  endfunction

endpackage
