// The example system's memory map and processor bus. firmware/platform.c has the same map.
package soc_pkg;

  localparam int unsigned RamWords = 64 * 1024;
  typedef logic [$clog2(RamWords)-1:0] ram_address_t;

  // Each peripheral has a page of 4 KiB. The processor caches no address whose top bit is set.
  localparam logic [19:0] KyanitePage = 20'h80000;
  localparam logic [19:0] UartPage = 20'h80001;
  localparam logic [19:0] ControlPage = 20'h80002;

  // Classic Wishbone: a request is held until it is acknowledged.
  typedef struct packed {
    logic        valid;
    logic        write;
    logic [29:0] word;
    logic [3:0]  strobes;
    logic [31:0] data;
  } request_t;

  typedef struct packed {
    logic        ack;
    logic [31:0] data;
  } response_t;

  function automatic logic in_ram(logic [29:0] word);
    return word < 30'(RamWords);
  endfunction

endpackage
