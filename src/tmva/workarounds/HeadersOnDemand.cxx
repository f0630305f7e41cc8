// Has ROOT's interpreter parse these headers when a macro first uses one of their names, so that it needs no #include.
//
// A dictionary cannot do this. It has no entry for a whole namespace. Where it lists each name instead, the interpreter
// crashes on a macro that starts with std::vector<HepMargin::Stats::Estimate>.

#include <TROOT.h>

namespace {

/// Does what a dictionary's initialiser does. `names` holds each name, the code that declares it, and an end mark.
void Register()
{
   static const char *code = R"(
      #if __cplusplus < 202002L
      #error "This class of hepmargin needs a ROOT built with C++20. Use KernelSVM and BFB through TMVA::Reader."
      #else
      #include "hepmargin/tmva/BfbReader.h"
      #include "hepmargin/tmva/CrossValidation.h"
      #include "hepmargin/tmva/Statistics.h"
      #include "hepmargin/tmva/SvmReader.h"
      #endif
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

struct RegisterOnLoad {
   RegisterOnLoad() { Register(); }
};
const RegisterOnLoad registerOnLoad;

} // namespace
