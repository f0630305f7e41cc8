#include "hepmargin/core/SimdTarget.h"

#include "core/Simd.h"
#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <hwy/targets.h>

#include <cstdlib>

namespace HepMargin {

namespace {

/// Highway gives a better target a lower bit.
void DisableTargetsAbove(std::int64_t target)
{
   hwy::DisableTargets(target - 1);
}

void ApplyLimit(std::string_view limit)
{
   if (limit.empty() || EqualIgnoringCase(limit, "AVX512"))
      return;
   if (EqualIgnoringCase(limit, "AVX2"))
      DisableTargetsAbove(HWY_AVX2);
   else if (EqualIgnoringCase(limit, "portable"))
      DisableTargetsAbove(HWY_STATIC_TARGET);
   else
      throw InputError("HEPMARGIN_SIMD=", limit, " cannot be used. Give AVX512, AVX2 or portable.");
}

const char *Choose()
{
   if (const char *limit = std::getenv("HEPMARGIN_SIMD"))
      ApplyLimit(limit);
   const std::int64_t targets = hwy::SupportedTargets();
   hwy::GetChosenTarget().Update(targets);
   if (targets & HWY_AVX3)
      return "AVX512";
   if (targets & HWY_AVX2)
      return "AVX2";
   return "portable";
}

} // namespace

const char *SimdTarget()
{
   static const char *const target = Choose();
   return target;
}

} // namespace HepMargin
