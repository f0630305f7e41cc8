#pragma once

// Include this before any Highway header. It names the targets that are built: on x86, AVX-512, AVX2 and a portable
// one. The targets between them gain nothing here, and vectors of unknown size cannot be kept in arrays.
#define HWY_DISABLED_TARGETS                                                                                           \
   (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | HWY_RVV)

#include <hwy/aligned_allocator.h>

namespace HepMargin {

template <class T>
using AlignedVector = hwy::AlignedVector<T>;

constexpr std::size_t RoundUp(std::size_t count, std::size_t multiple)
{
   return (count + multiple - 1) / multiple * multiple;
}

} // namespace HepMargin
