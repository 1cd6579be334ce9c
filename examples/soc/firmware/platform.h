/* The system's hardware: the coprocessor behind its driver, the UART and the cycle counter. */
#ifndef PLATFORM_H
#define PLATFORM_H

#include "kyanite.h"

/* An array as an argument of the driver. */
#define INPUT(array) ((kyanite_input){(const uint8_t *)&(array), sizeof(array)})
#define OUTPUT(array) ((kyanite_output){(uint8_t *)&(array), sizeof(array)})

/* Ready when main starts, with its clock stopped. */
extern kyanite_device core;

/* Put these around calls of the driver. The second waits for the core's wipe and stops its clock,
 * which saves power on a chip and time in a simulator. The key slots keep their contents. */
void platform_wake_core(void);
void platform_rest_core(void);

void platform_init(void);
_Noreturn void platform_halt(int status);
/* Starts the program that was just written at `entry`. */
_Noreturn void platform_jump(const void *entry);

/* Halts with the driver's description unless `status` is KYANITE_OK. */
void platform_require(kyanite_status status);

uint32_t platform_cycles(void);
/* How often the coprocessor has interrupted this program. */
uint32_t platform_interrupts(void);

void uart_put(uint8_t byte);
uint8_t uart_get(void);

#endif
