#pragma once

namespace HepMargin {

/// The instruction set in use: AVX512, AVX2 or portable. The first call applies HEPMARGIN_SIMD, which may name a lower
/// one than the processor has, so vectorised work starts with a call.
const char *SimdTarget();

} // namespace HepMargin
