#include "canonical/sha256_lanes.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>

#include <algorithm>
#include <cstring>

// NOLINTBEGIN(portability-simd-intrinsics)
namespace lockstep {
namespace {

constexpr std::size_t kShaBlock = 64;

// FIPS 180-4, 4.2.2 and 5.3.3: the first 32 bits after the point in the roots of the first primes.
template <std::size_t kCount>
constexpr std::array<std::uint32_t, kCount> prime_root_fractions(int degree) {
  std::array<std::uint32_t, kCount> fractions{};
  for (std::size_t found = 0, number = 2; found < kCount; ++number) {
    std::size_t factor = 2;
    while (number % factor != 0) ++factor;
    if (factor != number) continue;
    std::uint64_t root = 0;
    for (std::uint64_t bit = std::uint64_t{1} << 36; bit != 0; bit >>= 1) {
      unsigned __int128 power = 1;
      for (int times = 0; times < degree; ++times) power *= root | bit;
      if (power <= static_cast<unsigned __int128>(number) << 32 * degree) root |= bit;
    }
    fractions[found++] = static_cast<std::uint32_t>(root);
  }
  return fractions;
}
constexpr auto kShaStart = prime_root_fractions<8>(2);
constexpr auto kShaRounds = prime_root_fractions<64>(3);

__m128i load_vector(const void* bytes) {
  return _mm_loadu_si128(static_cast<const __m128i*>(bytes));
}

// One text on its way. The SHA instructions want the working variables in these two groups.
struct ShaLane {
  explicit ShaLane(std::string_view whole)
      : text(whole.data()),
        whole_blocks(whole.size() / kShaBlock),
        blocks((whole.size() + 8) / kShaBlock + 1) {
#pragma GCC unroll 8
    for (std::size_t at = 0; at < sizeof padded_end; at += 16) std::memset(padded_end + at, 0, 16);
    const std::size_t rest = whole.copy(padded_end, kShaBlock, whole_blocks * kShaBlock);
    padded_end[rest] = '\x80';
    const std::uint64_t bits = __builtin_bswap64(8 * whole.size());
    std::memcpy(padded_end + (blocks - whole_blocks) * kShaBlock - sizeof bits, &bits, sizeof bits);
  }
  [[nodiscard]] const char* block(std::size_t index) const {
    return index < whole_blocks ? text + index * kShaBlock
                                : padded_end + (index - whole_blocks) * kShaBlock;
  }

  __m128i abef = __m128i(__v4su{kShaStart[5], kShaStart[4], kShaStart[1], kShaStart[0]});
  __m128i cdgh = __m128i(__v4su{kShaStart[7], kShaStart[6], kShaStart[3], kShaStart[2]});
  const char* text;
  std::size_t whole_blocks;
  std::size_t blocks;
  char padded_end[2 * kShaBlock];
};

template <std::size_t kLanes>
[[gnu::target("sha,ssse3")]] void compress_block(ShaLane* lanes, std::size_t index) {
  const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
  __m128i abef[kLanes];
  __m128i cdgh[kLanes];
  __m128i schedule[kLanes][4];
#pragma GCC unroll 3
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    abef[lane] = lanes[lane].abef;
    cdgh[lane] = lanes[lane].cdgh;
  }
#pragma GCC unroll 16
  for (std::size_t quad = 0; quad < 16; ++quad) {
#pragma GCC unroll 3
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      __m128i* const past = schedule[lane];
      __m128i& words = past[quad % 4];
      if (quad < 4) {
        words = _mm_shuffle_epi8(load_vector(lanes[lane].block(index) + 16 * quad), big_endian);
      } else {
        const __m128i last = past[(quad + 3) % 4];
        words = _mm_add_epi32(_mm_sha256msg1_epu32(words, past[(quad + 1) % 4]),
                              _mm_alignr_epi8(last, past[(quad + 2) % 4], 4));
        words = _mm_sha256msg2_epu32(words, last);
      }
      const __m128i sums = _mm_add_epi32(words, load_vector(&kShaRounds[4 * quad]));
      cdgh[lane] = _mm_sha256rnds2_epu32(cdgh[lane], abef[lane], sums);
      abef[lane] = _mm_sha256rnds2_epu32(abef[lane], cdgh[lane], _mm_unpackhi_epi64(sums, sums));
    }
  }
#pragma GCC unroll 3
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    lanes[lane].abef = _mm_add_epi32(lanes[lane].abef, abef[lane]);
    lanes[lane].cdgh = _mm_add_epi32(lanes[lane].cdgh, cdgh[lane]);
  }
}

[[gnu::target("sha,ssse3")]] Digest finish_lane(ShaLane& lane, std::size_t next_block) {
  while (next_block < lane.blocks) compress_block<1>(&lane, next_block++);
  const __m128i reversed = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const __m128i halves[] = {_mm_shuffle_epi8(_mm_unpackhi_epi64(lane.cdgh, lane.abef), reversed),
                            _mm_shuffle_epi8(_mm_unpacklo_epi64(lane.cdgh, lane.abef), reversed)};
  Digest digest;
  std::memcpy(digest.bytes.data(), halves, sizeof halves);
  return digest;
}

bool has_sha_instructions() {
  unsigned features = 0;
  unsigned unused = 0;
  return __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) != 0 &&
         (features & bit_SHA) != 0;
}

}  // namespace
}  // namespace lockstep
// NOLINTEND(portability-simd-intrinsics)
#endif

namespace lockstep {

LaneDigests sha256_lanes(const LaneTexts& texts) {
#ifdef __x86_64__
  static const bool is_possible = has_sha_instructions();
  if (is_possible) {
    ShaLane lanes[] = {ShaLane(texts[0]), ShaLane(texts[1]), ShaLane(texts[2])};
    const std::size_t together = std::min({lanes[0].blocks, lanes[1].blocks, lanes[2].blocks});
    for (std::size_t index = 0; index < together; ++index) compress_block<kShaLanes>(lanes, index);
    return {finish_lane(lanes[0], together), finish_lane(lanes[1], together),
            finish_lane(lanes[2], together)};
  }
#endif
  return {sha256(texts[0]), sha256(texts[1]), sha256(texts[2])};
}

}  // namespace lockstep
