#include <stdint.h>

/* A float16's value. Its exponent is rebased by a product, which suits the subnormal ones too. */
static inline float from_half(uint16_t half) {
  union { uint32_t bits; float value; } wide = {(uint32_t)(half & 0x7fff) << 13};
  wide.value *= 0x1p112f;
  wide.bits |= (uint32_t)(half & 0x8000) << 16 | ((half & 0x7c00) == 0x7c00 ? 0x7f800000 : 0);
  return wide.value;
}
