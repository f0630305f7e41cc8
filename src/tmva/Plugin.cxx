#include "hepmargin/tmva/Plugin.h"

#include "hepmargin/core/Error.h"

#include <TMVA/Tools.h>
#include <TROOT.h>
#include <TSystem.h>

namespace HepMargin {

void Plugin::Load()
{
   TMVA::Tools::Instance();
}

void Plugin::LoadPyKeras(const std::string &backend)
{
   if (backend != "jax" && backend != "tensorflow")
      throw InputError("The Keras back end is '" + backend + "', but it must be 'jax' or 'tensorflow'.");
   if (!HasPyKeras() || gSystem->Load("libPyMVA") < 0 || gSystem->Load("libROOTTPython") < 0)
      throw InputError("This ROOT has no PyKeras. Use one built with tmva-pymva, such as conda-forge's 6.38.");
   Load();

   // Python keeps its own copy of the environment. PyKeras fails with Keras 3 on TensorFlow, so that route uses
   // tf_keras.
   std::string settings = "KERAS_BACKEND='" + backend + "'";
   if (backend == "tensorflow")
      settings += ", TF_USE_LEGACY_KERAS='1'";
   // Through the interpreter, so that the library itself depends on neither PyMVA nor Python.
   gROOT->ProcessLine("TMVA::PyMethodBase::PyInitialize();");
   gROOT->ProcessLine(("TPython::Exec(\"__import__('os').environ.update(" + settings + ")\");").c_str());
}

bool Plugin::HasPyKeras()
{
   TString library = "libPyMVA";
   return gSystem->FindDynamicLibrary(library, true) != nullptr;
}

} // namespace HepMargin
