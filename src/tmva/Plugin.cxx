#include "hepmargin/tmva/Plugin.h"

#include <TMVA/Tools.h>

namespace HepMargin {

void Plugin::Load()
{
   TMVA::Tools::Instance();
}

} // namespace HepMargin
