#include "hepmargin/tmva/Plugin.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/tmva/keras/ExportedKeras.h"
#include "tmva/keras/KerasPython.h"

#include <TInterpreter.h>
#include <TMVA/ClassifierFactory.h>
#include <TMVA/Tools.h>
#include <TROOT.h>
#include <TSystem.h>

#include <algorithm>

#include <dlfcn.h>

namespace HepMargin {

namespace {

[[noreturn]] void RefusePyKeras()
{
   throw InputError("This ROOT has no PyKeras. The native method BFB runs the same model without it: book \"BFB\" with "
                    "Model=FOLDER, or the weight file from classifier.export_tmva.");
}

/// PyKeras assumes that its thread holds Python's lock, as it does if it started Python itself. After TPython it does
/// not, and would crash.
void HoldPythonsLock()
{
   const auto call = [](const char *name) {
      const auto function = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, name));
      return function ? function() : 0;
   };
   if (call("Py_IsInitialized") && !call("PyGILState_Check"))
      call("PyGILState_Ensure");
}

TMVA::IMethod *CreatePyKeras(const TString &job, const TString &title, TMVA::DataSetInfo &data, const TString &options)
{
   if (!Plugin::HasPyKeras())
      RefusePyKeras();
   const bool reading = job.IsNull() && title.IsNull();
   const auto exported = reading ? KerasExport::ForReader(options, data) : KerasExport::ForFactory(options, data);
   using Create =
      TMVA::IMethod *(const TString &, const TString &, TMVA::DataSetInfo &, const TString &, const KerasExport *);
   static const auto create = [] {
      gInterpreter->Declare(R"(#include <TMVA/MethodPyKeras.h>
         #include <hepmargin/tmva/keras/ExportedKeras.h>
         auto HepMarginPyKerasCreator() { return &HepMargin::ExportedKeras<TMVA::MethodPyKeras>::Create; })");
      return reinterpret_cast<Create *>(gInterpreter->Calc("HepMarginPyKerasCreator()"));
   }();
   if (!create)
      throw Error("ROOT could not compile hepmargin/tmva/keras/ExportedKeras.h. Put its folder on ROOT_INCLUDE_PATH.");
   HoldPythonsLock();
   return create(job, title, data, options, exported ? &*exported : nullptr);
}

} // namespace

void Plugin::Load()
{
   TMVA::Tools::Instance();
   [[maybe_unused]] static const bool replaced = [] {
      if (!HasPyKeras())
         TMVA::Types::Instance().AddTypeMapping(TMVA::Types::kPyKeras, "PyKeras");
      TMVA::ClassifierFactory::Instance().Unregister("PyKeras");
      return TMVA::ClassifierFactory::Instance().Register("PyKeras", CreatePyKeras);
   }();
}

void Plugin::LoadPyKeras(const std::string &backend)
{
   if (backend != "jax" && backend != "tensorflow")
      throw InputError("The Keras back end is '" + backend + "', but it must be 'jax' or 'tensorflow'.");
   Load();
   if (!HasPyKeras() || gSystem->Load("libROOTTPython") < 0)
      RefusePyKeras();
   // Through the interpreter, so that the library itself depends on neither PyMVA nor Python.
   gROOT->ProcessLine("TMVA::PyMethodBase::PyInitialize();");
   gROOT->ProcessLine(("TPython::Exec(\"" + KerasSettings(backend) + "\");").c_str());
}

bool Plugin::HasPyKeras()
{
   static const bool found = [] {
      TString library = "libPyMVA";
      if (gSystem->FindDynamicLibrary(library, true))
         gSystem->Load(library);
      return std::ranges::count(TMVA::ClassifierFactory::Instance().List(), "PyKeras") > 0;
   }();
   return found;
}

} // namespace HepMargin
