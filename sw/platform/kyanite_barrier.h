/* Private: KYANITE_BARRIER() orders all accesses to memory and to devices. On a processor that is
 * not known here, it is left undefined. */
#ifndef KYANITE_BARRIER_H
#define KYANITE_BARRIER_H

/* C11's fences order only memory, as other processors see it: they leave devices out. */
#ifndef KYANITE_BARRIER
#if defined(__riscv)
#define KYANITE_BARRIER() __asm__ volatile("fence iorw, iorw" : : : "memory")
#elif defined(__aarch64__) || defined(__ARM_ARCH_6M__) || (defined(__arm__) && __ARM_ARCH >= 7)
/* A dmb would not wait for cache maintenance to end. */
#define KYANITE_BARRIER() __asm__ volatile("dsb sy" : : : "memory")
#elif defined(__x86_64__) || defined(__i386__)
#define KYANITE_BARRIER() __asm__ volatile("mfence" : : : "memory")
#endif
#endif

#endif
