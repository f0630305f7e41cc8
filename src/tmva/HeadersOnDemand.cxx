// Has ROOT's interpreter parse a header when a macro first uses its name. The dictionary cannot do this: it parses all
// of its headers at once, which takes longer than starting ROOT, it has no entry for a namespace, and its forward
// declarations crash the interpreter on std::vector<SvmReader>.

#include <TROOT.h>

namespace {

void Register()
{
   // clang-format off
   static const char *headerOfName[] = {
      "HepMargin::BfbReader",             "hepmargin/tmva/BfbReader.h",       "@",
      "HepMargin::CrossValidation",       "hepmargin/tmva/CrossValidation.h", "@",
      "HepMargin::CrossValidationResult", "hepmargin/tmva/CrossValidation.h", "@",
      "HepMargin::Net",                   "hepmargin/net/Classifier.h",       "@",
      "HepMargin::Net::Classifier",       "hepmargin/net/Classifier.h",       "@",
      "HepMargin::Stats",                 "hepmargin/tmva/Statistics.h",      "@",
      "HepMargin::SvmReader",             "hepmargin/tmva/SvmReader.h",       "@",
      nullptr};
   // clang-format on
   static const char *none[] = {nullptr};
   TROOT::RegisterModule("libHepMargin", none, none, "", "", Register, {}, headerOfName);
}

[[maybe_unused]] const bool registered = (Register(), true);

} // namespace
