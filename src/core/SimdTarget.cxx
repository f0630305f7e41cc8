#include "hepmargin/core/SimdTarget.h"

#include "core/Simd.h"
#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <hwy/targets.h>

#include <cstdlib>

namespace HepMargin {

namespace {

const char *Choose()
{
   const char *limit = std::getenv("HEPMARGIN_SIMD");
   // Highway gives a better target a lower bit.
   if (limit && EqualIgnoringCase(limit, "AVX2"))
      hwy::DisableTargets(HWY_AVX2 - 1);
   else if (limit && EqualIgnoringCase(limit, "portable"))
      hwy::DisableTargets(HWY_STATIC_TARGET - 1);
   else if (limit && *limit && !EqualIgnoringCase(limit, "AVX512"))
      throw InputError("HEPMARGIN_SIMD=", limit, " cannot be used. Give AVX512, AVX2 or portable.");
   const std::int64_t targets = hwy::SupportedTargets();
   hwy::GetChosenTarget().Update(targets);
   return targets & HWY_AVX3 ? "AVX512" : targets & HWY_AVX2 ? "AVX2" : "portable";
}

} // namespace

const char *SimdTarget()
{
   static const char *const target = Choose();
   return target;
}

} // namespace HepMargin
