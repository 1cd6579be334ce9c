// A VexRiscv processor, RAM, a UART, a timer and the coprocessor, on one clock.
module soc_top
  import soc_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,

  output logic        uart_tx_o,
  input  logic        uart_rx_i,
  output logic        uart_rts_o,

  input  logic        entropy_valid_i,
  output logic        entropy_ready_o,
  input  logic [31:0] entropy_data_i,

  output logic        alert_o,
  output logic        stray_o,  // the processor waits on an address that nothing answers
  output logic        halted_o,
  output logic [7:0]  status_o
);

  logic fetch_valid, fetch_ack_q;
  logic [29:0] fetch_word;
  logic [2:0] fetch_type, data_type;
  request_t request;
  response_t response, kyanite_response, uart_response, control_response;
  logic kyanite_irq, timer_irq, kyanite_runs;
  logic [31:0] ram_data, dma_read_data;

  /* verilator lint_off PINCONNECTEMPTY */  // constants, and copies of STB
  VexRiscv u_processor (
    .clk                   (clk_i),
    .reset                 (!rst_ni),
    .externalResetVector   ('0),
    .externalInterruptArray(32'(kyanite_irq)),
    .timerInterrupt        (timer_irq),
    .softwareInterrupt     (1'b0),

    .iBusWishbone_CYC     (),
    .iBusWishbone_STB     (fetch_valid),
    .iBusWishbone_WE      (),
    .iBusWishbone_ADR     (fetch_word),
    .iBusWishbone_SEL     (),
    .iBusWishbone_CTI     (fetch_type),
    .iBusWishbone_BTE     (),
    .iBusWishbone_DAT_MOSI(),
    .iBusWishbone_DAT_MISO(ram_data),
    .iBusWishbone_ACK     (fetch_ack_q),
    .iBusWishbone_ERR     (1'b0),

    .dBusWishbone_CYC     (),
    .dBusWishbone_STB     (request.valid),
    .dBusWishbone_WE      (request.write),
    .dBusWishbone_ADR     (request.word),
    .dBusWishbone_SEL     (request.strobes),
    .dBusWishbone_CTI     (data_type),
    .dBusWishbone_BTE     (),
    .dBusWishbone_DAT_MOSI(request.data),
    .dBusWishbone_DAT_MISO(response.data),
    .dBusWishbone_ACK     (response.ack),
    .dBusWishbone_ERR     (1'b0)
  );
  /* verilator lint_on PINCONNECTEMPTY */

  logic to_ram, to_kyanite, to_uart, to_control, ram_ack_q;

  assign to_ram = request.valid && in_ram(request.word);
  assign to_kyanite = request.valid && request.word[29:10] == KyanitePage && kyanite_runs;
  assign to_uart = request.valid && request.word[29:10] == UartPage;
  assign to_control = request.valid && request.word[29:10] == ControlPage;
  assign stray_o = (request.valid && !(to_ram || to_kyanite || to_uart || to_control))
      || (fetch_valid && !in_ram(fetch_word));

  always_comb begin
    response = '{ack: ram_ack_q, data: ram_data};
    if (to_kyanite) response = kyanite_response;
    if (to_uart) response = uart_response;
    if (to_control) response = control_response;
  end

  // The processor's two buses share a port of the RAM. While one word of a cache line is
  // acknowledged, the next is read.
  localparam logic [2:0] BurstGoesOn = 3'b010;
  logic data_turn, fetch_turn;
  ram_address_t ram_address;

  assign data_turn = to_ram && (!ram_ack_q || data_type == BurstGoesOn);
  assign fetch_turn = fetch_valid && (!fetch_ack_q || fetch_type == BurstGoesOn) && !data_turn;
  assign ram_address = ram_address_t'(
      data_turn ? request.word + 30'(ram_ack_q) : fetch_word + 30'(fetch_ack_q));

  always_ff @(posedge clk_i) {ram_ack_q, fetch_ack_q} <= rst_ni ? {data_turn, fetch_turn} : '0;

  logic dma_read;
  logic [3:0] dma_strobes, strobes;
  logic [31:0] dma_write_data;
  ram_address_t dma_address;

  assign strobes = data_turn && request.write ? request.strobes : '0;

  // The managers' outputs are arbitrary until the reset takes hold, and must not change the RAM.
  soc_ram u_ram (
    .clk_i,
    .read_i   ({dma_read, data_turn || fetch_turn}),
    .strobes_i(rst_ni ? {dma_strobes, strobes} : '0),
    .address_i({dma_address, ram_address}),
    .data_i   ({dma_write_data, request.data}),
    .data_o   ({dma_read_data, ram_data})
  );

  soc_coprocessor u_coprocessor (
    .enable_i     (kyanite_runs),
    .irq_o        (kyanite_irq),
    .select_i     (to_kyanite),
    .request_i    (request),
    .response_o   (kyanite_response),
    .ram_read_o   (dma_read),
    .ram_strobes_o(dma_strobes),
    .ram_address_o(dma_address),
    .ram_data_o   (dma_write_data),
    .ram_data_i   (dma_read_data),
    .*
  );

  soc_uart u_uart (
    .clk_i,
    .rst_ni,
    .select_i  (to_uart),
    .write_i   (request.write),
    .data_i    (request.data[7:0]),
    .response_o(uart_response),
    .tx_o      (uart_tx_o),
    .rx_i      (uart_rx_i),
    .rts_o     (uart_rts_o)
  );

  soc_control u_control (
    .clk_i,
    .rst_ni,
    .select_i   (to_control),
    .write_i    (request.write),
    .word_i     (request.word[1:0]),
    .data_i     (request.data),
    .response_o (control_response),
    .timer_irq_o(timer_irq),
    .clock_on_o (kyanite_runs),
    .halted_o,
    .status_o
  );

endmodule
