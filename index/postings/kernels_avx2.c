#include "index/postings/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

/* A wider value may straddle five bytes, which one lane cannot hold. */
enum {
    MAX_LANE_WIDTH = 25
};

AVX2 static inline __m256i load(const void *at) {
    return _mm256_loadu_si256(at);
}

AVX2 static inline unsigned lane_mask(__m256i lanes) {
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(lanes));
}

AVX2 static inline __m256i running_sums(__m256i values) {
    values = _mm256_add_epi32(values, _mm256_slli_si256(values, 4));
    values = _mm256_add_epi32(values, _mm256_slli_si256(values, 8));
    __m256i half_totals = _mm256_shuffle_epi32(values, 0xff);
    return _mm256_add_epi32(values, _mm256_permute2x128_si256(half_totals, half_totals, 0x08));
}

/* Eight values fill exactly `width` bytes, so one shuffle serves every group. */
AVX2 static void sum_packed(const char *bits, unsigned width, size_t count, uint32_t base,
                            uint32_t *sums) {
    if (width > MAX_LANE_WIDTH) {
        for (size_t i = 0; i < count; i++)
            sums[i] = base += postings_packed_at(bits, i, width) + 1;
        return;
    }
    int w = (int)width, odd = w % 2 * 4;
    __m256i starts = _mm256_setr_epi32(0, w, 2 * w, 3 * w, odd, odd + w, odd + 2 * w, odd + 3 * w);
    __m256i first_bytes =
        _mm256_mullo_epi32(_mm256_srli_epi32(starts, 3), _mm256_set1_epi32(0x01010101));
    __m256i shuffle = _mm256_add_epi32(first_bytes, _mm256_set1_epi32(0x03020100));
    __m256i shifts = _mm256_and_si256(starts, _mm256_set1_epi32(7));
    __m256i mask = _mm256_set1_epi32((1 << w) - 1), one = _mm256_set1_epi32(1);
    __m256i carry = _mm256_set1_epi32((int)base);
    for (size_t i = 0; i < count; i += 8, bits += width) {
        __m256i bytes = _mm256_loadu2_m128i((const void *)(bits + width / 2), (const void *)bits);
        __m256i values = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, shuffle), shifts);
        __m256i group = running_sums(_mm256_add_epi32(_mm256_and_si256(values, mask), one));
        _mm256_storeu_si256((void *)(sums + i), _mm256_add_epi32(group, carry));
        carry = _mm256_add_epi32(carry, _mm256_permutevar8x32_epi32(group, _mm256_set1_epi32(7)));
    }
}

AVX2 static void list_bits(const char *bits, size_t count, uint32_t base, uint32_t *docs) {
    kernel_list_bits(bits, count, base, docs);
}

AVX2 static inline __m256i group_ends(const uint32_t *docs) {
    const int *d = (const int *)docs;
    return _mm256_setr_epi32(d[7], d[15], d[23], d[31], d[39], d[47], d[55], d[63]);
}

/* Two comparisons find a doc's group of eight and a third its place, with no branch to mispredict
 * and nothing carried from one doc to the next. */
AVX2 static size_t find_in_array(const uint32_t *block, uint32_t last, const uint32_t *docs,
                                 size_t count, uint8_t *slots) {
    __m256i low_ends = group_ends(block), high_ends = group_ends(block + POSTINGS_BLOCK / 2);
    size_t i = 0;
    for (; i < count && docs[i] <= last; i++) {
        __m256i doc = _mm256_set1_epi32((int)docs[i]);
        __m256i passed = _mm256_packs_epi32(_mm256_cmpgt_epi32(doc, low_ends),
                                            _mm256_cmpgt_epi32(doc, high_ends));
        unsigned group = (unsigned)__builtin_popcount((unsigned)_mm256_movemask_epi8(passed)) * 4;
        unsigned equal = lane_mask(_mm256_cmpeq_epi32(load(block + group), doc));
        slots[i] = (uint8_t)((group + _tzcnt_u32(equal)) | (equal - 1) >> 24);
    }
    return i;
}

AVX2 static size_t find_in_bitmap(const char *bits, uint32_t first, uint32_t last,
                                  const uint32_t *docs, size_t count, uint8_t *slots) {
    return kernel_find_in_bitmap(bits, first, last, docs, count, slots);
}

AVX2 static inline uint32_t *put_indexes(uint32_t *out, uint32_t passed, size_t start,
                                         size_t count) {
    for (passed = _bzhi_u32(passed, (unsigned)MIN(count - start, 32)); passed; passed &= passed - 1)
        *out++ = (uint32_t)start + _tzcnt_u32(passed);
    return out;
}

AVX2 static size_t select_at_least(const uint8_t *values, size_t count, uint8_t least,
                                   uint32_t *indexes) {
    __m256i floor = _mm256_set1_epi8((char)least);
    uint32_t *out = indexes;
    for (size_t i = 0; i < count; i += 32) {
        __m256i some = load(values + i);
        __m256i passed = _mm256_cmpeq_epi8(_mm256_max_epu8(some, floor), some);
        out = put_indexes(out, (uint32_t)_mm256_movemask_epi8(passed), i, count);
    }
    return (size_t)(out - indexes);
}

AVX2 static size_t select_between(const char *doubles, size_t count, double low, double high,
                                  uint32_t *indexes) {
    __m256d lows = _mm256_set1_pd(low), highs = _mm256_set1_pd(high);
    uint32_t *out = indexes;
    for (size_t i = 0; i < count; i += 32) {
        uint32_t passed = 0;
        for (size_t j = 0; j < MIN(count - i, 32); j += 4) {
            __m256d some = _mm256_castsi256_pd(load(doubles + (i + j) * sizeof low));
            __m256d inside = _mm256_and_pd(_mm256_cmp_pd(some, lows, _CMP_GE_OQ),
                                           _mm256_cmp_pd(some, highs, _CMP_LE_OQ));
            passed |= (uint32_t)_mm256_movemask_pd(inside) << j;
        }
        out = put_indexes(out, passed, i, count);
    }
    return (size_t)(out - indexes);
}

const postings_kernels *postings_kernels_avx2(void) {
    static const postings_kernels kernels = {sum_packed,     list_bits,       find_in_array,
                                             find_in_bitmap, select_at_least, select_between};
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? &kernels : NULL;
}

#else

const postings_kernels *postings_kernels_avx2(void) {
    return NULL;
}

#endif
