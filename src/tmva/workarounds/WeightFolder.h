#pragma once

#include <TMVA/MethodBase.h>

namespace HepMargin {

/// Sets where one method writes its weight file. TMVA's public setting would move those of all methods.
inline void SetWeightFolder(TMVA::MethodBase &method, const TString &folder)
{
   // The member is protected, so only a derived class can name it.
   struct Access : TMVA::MethodBase {
      using MethodBase::SetWeightFileDir;
   };
   constexpr auto setWeightFileDir = &Access::SetWeightFileDir;
   (method.*setWeightFileDir)(folder);
}

} // namespace HepMargin
