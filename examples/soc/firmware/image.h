/* A firmware image: this header, the code, and the vendor's ML-DSA-65 signature of both.
 * host/image.py writes one. */
#ifndef IMAGE_H
#define IMAGE_H

#include <stdint.h>

#define IMAGE_MAGIC "KYFW"
#define IMAGE_VERSION 1
#define IMAGE_CONTEXT "Kyanite example: firmware"

#define DSA_SET KYANITE_ML_DSA_65
#define DSA_PUBLIC_KEY_BYTES 1952
#define DSA_SIGNATURE_BYTES 3309

#define CONTEXT(literal) ((kyanite_input){(const uint8_t *)(literal), sizeof(literal) - 1})

typedef struct {
  uint8_t magic[4];
  uint32_t version;
  uint32_t code_bytes;
  uint8_t peer_key[DSA_PUBLIC_KEY_BYTES]; /* the one peer that this firmware trusts */
  uint8_t code[];
} firmware_image;

/* Where the boot program puts the image that it verifies and starts. */
extern firmware_image loaded_image;

#endif
