#include "hepmargin/tmva/plugin/CheckWeightFile.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Files.h"

namespace HepMargin {

void CheckWeightFile(const std::string &path)
{
   if (!path.ends_with(".xml"))
      throw ModelFileError(path, ": The name of a weight file must end in .xml.");
   CheckXmlFile(path);
}

} // namespace HepMargin
