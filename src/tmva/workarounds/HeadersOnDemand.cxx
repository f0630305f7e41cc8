// Has ROOT's interpreter parse these headers when a macro first uses one of their names. In the dictionary they would
// be parsed for the set-up line, which takes longer than starting ROOT. A second dictionary would have no entry for a
// namespace, and its forward declarations crash the interpreter on std::vector<SvmReader>.

#include <TROOT.h>

namespace {

void Register()
{
   static const char *code = R"(
      #include "hepmargin/tmva/BfbReader.h"
      #include "hepmargin/tmva/CrossValidation.h"
      #include "hepmargin/tmva/Statistics.h"
      #include "hepmargin/tmva/SvmReader.h"
   )";
   // clang-format off
   static const char *names[] = {
      "HepMargin::BfbReader",             code, "@",
      "HepMargin::CrossValidation",       code, "@",
      "HepMargin::CrossValidationResult", code, "@",
      "HepMargin::Net",                   code, "@",
      "HepMargin::Net::Classifier",       code, "@",
      "HepMargin::Stats",                 code, "@",
      "HepMargin::Svm",                   code, "@",
      "HepMargin::SvmReader",             code, "@",
      nullptr};
   // clang-format on
   static const char *none[] = {nullptr};
   TROOT::RegisterModule("libHepMargin", none, none, code, "", Register, {}, names);
}

[[maybe_unused]] const bool registered = (Register(), true);

} // namespace
