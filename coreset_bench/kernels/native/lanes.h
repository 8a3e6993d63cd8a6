/* Vectors of the widest kind that the compiler's flags allow, and the few operations on them that
   C has no operator for. BITS is 32 or 64. This is the only code that knows a CPU. */
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#define SINGLE (BITS == 32)

#if defined(__AVX512F__)
#define BYTES 64
#define X86(name, kind) _mm512_##name##_##kind
#elif defined(__AVX2__)
#define BYTES 32
#define X86(name, kind) _mm256_##name##_##kind
#else
#define BYTES 16
#endif
#ifdef X86
#include <immintrin.h>
#endif

#if SINGLE
typedef float real;
typedef int32_t whole;
#define REAL(name) X86(name, ps)
#define LANES (BYTES / 4)
#else
typedef double real;
typedef int64_t whole;
#define REAL(name) X86(name, pd)
#define LANES (BYTES / 8)
#endif
#define FLOAT_LANES (BYTES / 4)
#define PRODUCT_CENTERS (BYTES == 64 ? 6 : 3) /* Four vectors for each must fit the registers. */

typedef real lanes __attribute__((vector_size(BYTES)));
typedef whole wholes __attribute__((vector_size(BYTES)));
typedef float floats __attribute__((vector_size(BYTES)));
typedef int32_t ints __attribute__((vector_size(BYTES)));
typedef uint16_t shorts __attribute__((vector_size(BYTES)));

/* As a return type: compile the function into each caller, with that caller's constants. */
#define specialized __attribute__((always_inline)) void
/* And the reverse, for a loop that needs every register. */
#define apart __attribute__((noinline)) void
#define OP static inline __attribute__((always_inline))
#define EACH(v) for (unsigned i = 0; i < sizeof(v) / sizeof(v[0]); i++)

#ifdef X86
#define LANEWISE(name, kind, portable) return X86(name, kind)(a, b)
#else
#define LANEWISE(name, kind, portable) return portable
#endif

#define COMMON(prefix, vector, scalar, mask, kind)                                                \
  OP vector prefix##load(const void *at) { vector v; memcpy(&v, at, BYTES); return v; }           \
  OP void prefix##store(scalar *at, vector v) {                                                   \
    typedef scalar unaligned __attribute__((vector_size(BYTES), aligned(sizeof(scalar))));        \
    *(unaligned *)at = v;                                                                         \
  }                                                                                               \
  OP vector prefix##splat(scalar x) { return x - (vector){0}; }                                   \
  OP vector prefix##if_less(vector a, vector b, vector yes, vector no) { IF_LESS(vector, mask, kind); } \
  OP vector prefix##lesser(vector a, vector b) { LANEWISE(min, kind, prefix##if_less(a, b, a, b)); } \
  OP vector prefix##greater(vector a, vector b) { LANEWISE(max, kind, prefix##if_less(b, a, a, b)); }

#if BYTES == 64
#define COMPARE(kind, a, b, how) _mm512_cmp_##kind##_mask(a, b, how)
#define IF_LESS(vector, mask, kind) return X86(mask_mov, kind)(no, COMPARE(kind, a, b, _CMP_LT_OQ), yes)
#elif BYTES == 32
#define COMPARE(kind, a, b, how) X86(movemask, kind)(X86(cmp, kind)(a, b, how))
#define IF_LESS(vector, mask, kind) return X86(blendv, kind)(no, yes, (vector)(a < b))
#else
#define IF_LESS(vector, mask, kind) return (vector)(((a < b) & (mask)yes) | (~(a < b) & (mask)no))
#endif

COMMON(f_, floats, float, ints, ps)
#if SINGLE
COMMON(, lanes, real, wholes, ps)
#define AT_MOST(a, b) COMPARE(ps, a, b, _CMP_LE_OQ)
#else
COMMON(, lanes, real, wholes, pd)
#define AT_MOST(a, b) COMPARE(pd, a, b, _CMP_LE_OQ)
#endif

OP lanes load_floats(const void *at) {
#if BYTES == 64 && !SINGLE
  return _mm512_cvtps_pd(_mm256_loadu_ps(at));
#elif BYTES == 32 && !SINGLE
  return _mm256_cvtps_pd(_mm_loadu_ps(at));
#else
  float narrow __attribute__((vector_size(LANES * 4)));
  memcpy(&narrow, at, sizeof narrow);
  return __builtin_convertvector(narrow, lanes);
#endif
}

OP lanes magnitude(lanes v) { return (lanes)((wholes)v & ~(wholes)splat(-0.0)); }

/* max(|a|, |b|). Unless MAGNITUDE_OF_BOTH, a must not be negative. */
#define MAGNITUDE_OF_BOTH (BYTES == 64)
OP lanes greater_magnitude(lanes a, lanes b) {
#if BYTES == 64
  return REAL(range)(a, b, 11);
#else
  return greater(a, magnitude(b));
#endif
}

OP lanes root(lanes v) {
#ifdef X86
  return REAL(sqrt)(v);
#else
  EACH(v) v[i] = sqrt(v[i]);
  return v;
#endif
}

/* a * b + c, rounded once or twice: for estimates only. */
OP floats f_multiply_add(floats a, floats b, floats c) {
#ifdef X86
  return X86(fmadd, ps)(a, b, c);
#else
  return a * b + c;
#endif
}

/* The same 32 bits in every float's lane. */
OP shorts s_splat(const void *at) { int32_t x; memcpy(&x, at, 4); return (shorts)(x + (ints){0}); }
OP shorts s_load(const void *at) { shorts v; memcpy(&v, at, BYTES); return v; }

/* To each of `sums`, add two unsigned bytes times two signed ones, modulo 2^16. The two products'
   own sum must fit 15 bits and a sign. */
OP shorts add_products(shorts sums, shorts plain, shorts signs) {
#ifdef X86
  typedef long long bits __attribute__((vector_size(BYTES)));
  sums += (shorts)X86(maddubs, epi16)((bits)plain, (bits)signs);
  __asm__("" : "+v"(sums)); /* GCC would keep two copies of each, and run out of registers. */
  return sums;
#else
  typedef int16_t signed_shorts __attribute__((vector_size(BYTES)));
  shorts low = (shorts)((signed_shorts)(signs << 8) >> 8), high = (shorts)((signed_shorts)signs >> 8);
  return sums + (plain & 255) * low + (plain >> 8) * high;
#endif
}

/* The sum of each two, taken as signed. */
OP floats pair_sums(shorts v) {
#ifdef X86
  typedef long long bits __attribute__((vector_size(BYTES)));
  ints sums = (ints)X86(madd, epi16)((bits)v, X86(set1, epi16)(1));
#else
  typedef uint32_t words __attribute__((vector_size(BYTES)));
  ints sums = ((ints)((words)v << 16) >> 16) + ((ints)v >> 16);
#endif
  return __builtin_convertvector(sums, floats);
}

OP unsigned f_at_most(floats a, floats b) {
#ifdef X86
  return COMPARE(ps, a, b, _CMP_LE_OQ);
#else
  unsigned bits = 0;
  EACH(a) bits |= (unsigned)(a[i] <= b[i]) << i;
  return bits;
#endif
}

/* A bit for each lane in which a <= b. */
OP unsigned at_most(lanes a, lanes b) {
#ifdef X86
  return AT_MOST(a, b);
#else
  unsigned bits = 0;
  EACH(a) bits |= (unsigned)(a[i] <= b[i]) << i;
  return bits;
#endif
}

/* Store the chosen lanes side by side. The rest of a vector's room there is overwritten. */
OP void pack(real *at, lanes v, unsigned chosen) {
#if BYTES == 64
  store(at, REAL(mask_compress)(v, chosen, v));
#elif BYTES == 32
  uint64_t bytes = SINGLE ? _pdep_u64(chosen, 0x0101010101010101) * 0xff
                          : _pdep_u64(chosen, 0x0001000100010001) * 0xffff;
  __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(_pext_u64(0x0706050403020100, bytes)));
  store(at, (lanes)_mm256_permutevar8x32_ps((__m256)v, order));
#else
  EACH(v) { *at = v[i]; at += chosen >> i & 1; }
#endif
}

/* Of a vector's worth of float32 `values`, numbered from `first`, list those that reach `level`. */
OP int list_reaching(int *list, const float *values, float level, int first) {
#if BYTES == 64
  __m512i numbers = (__m512i)((ints){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + first);
  unsigned chosen = COMPARE(ps, f_splat(level), f_load(values), _CMP_LE_OQ);
  _mm512_storeu_si512(list, _mm512_mask_compress_epi32(numbers, chosen, numbers));
  return __builtin_popcount(chosen);
#else
  int count = 0;
  for (int i = 0; i < FLOAT_LANES; i++) { list[count] = first + i; count += values[i] >= level; }
  return count;
#endif
}

/* Sets the sign of each lane whose magnitude is NaN, above `high`, or between 0 and `low`. */
OP lanes mark_outside(lanes marks, lanes v, lanes low, lanes high) {
  wholes size = (wholes)magnitude(v);
  if (SINGLE) marks = (lanes)((wholes)marks | ((size - (wholes)low) & -size));
  return (lanes)((wholes)marks | ((wholes)high - size));
}

OP int any_marked(lanes marks) {
  whole all = 0;
  EACH(marks) all |= ((wholes)marks)[i];
  return all < 0;
}

#define LIST2(f, i) f(i), f(i + 1)
#define LIST4(f, i) LIST2(f, i), LIST2(f, i + 2)
#define LIST8(f, i) LIST4(f, i), LIST4(f, i + 4)
#if LANES == 16
#define LIST(f) LIST8(f, 0), LIST8(f, 8)
#elif LANES == 8
#define LIST(f) LIST8(f, 0)
#elif LANES == 4
#define LIST(f) LIST4(f, 0)
#else
#define LIST(f) LIST2(f, 0)
#endif
#ifdef __clang__
#define SHUFFLE(a, b, f) __builtin_shufflevector(a, b, LIST(f))
#else
#define SHUFFLE(a, b, f) __builtin_shuffle(a, b, (wholes){LIST(f)})
#endif
#define ZIP_LOW(i) ((i) / 2 + (i) % 2 * LANES)
#define ZIP_HIGH(i) (ZIP_LOW(i) + LANES / 2)
#define EVENS(i) (2 * (i))
#define ODDS(i) (2 * (i) + 1)
OP lanes zip_low(lanes a, lanes b) { return SHUFFLE(a, b, ZIP_LOW); }
OP lanes zip_high(lanes a, lanes b) { return SHUFFLE(a, b, ZIP_HIGH); }
OP lanes evens(lanes a, lanes b) { return SHUFFLE(a, b, EVENS); }
OP lanes odds(lanes a, lanes b) { return SHUFFLE(a, b, ODDS); }

/* Of LANES vectors. Each stage swaps blocks of one size across the diagonal. */
#define KEEP_LOW(i) ((i) & BLOCK ? (i) - BLOCK + LANES : (i))
#define KEEP_HIGH(i) ((i) & BLOCK ? (i) + LANES : (i) + BLOCK)
#define STAGE(size)                                                                               \
  for (int at = 0; at < LANES; at++) {                                                            \
    enum { BLOCK = size < LANES ? size : 1 };                                                     \
    if (size >= LANES || at & BLOCK) continue;                                                    \
    lanes low = SHUFFLE(v[at], v[at + BLOCK], KEEP_LOW);                                          \
    v[at + BLOCK] = SHUFFLE(v[at], v[at + BLOCK], KEEP_HIGH), v[at] = low;                        \
  }
OP void transpose(lanes *v) { STAGE(1) STAGE(2) STAGE(4) STAGE(8) }

OP real least(lanes v) {
  for (int left = LANES; left > 1; left /= 2) v = lesser(evens(v, v), odds(v, v));
  return v[0];
}
OP real greatest(lanes v) { return -least(-v); }

/* How many of the builds baseline, avx2 and avx512, in that order, this CPU can run. */
static inline int runnable_builds(void) {
#ifdef __x86_64__
#define HAS __builtin_cpu_supports
  if (HAS("avx2") && HAS("fma") && HAS("bmi2"))
    return HAS("avx512f") && HAS("avx512dq") && HAS("avx512bw") && HAS("avx512vl") ? 3 : 2;
#endif
  return 1;
}
