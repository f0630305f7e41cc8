#include "hepmargin/tmva/Plugin.h"

#include "hepmargin/core/Error.h"
#include "tmva/keras/KerasPython.h"
#include "tmva/workarounds/PyKerasRouter.h"

#include <TMVA/ClassifierFactory.h>
#include <TMVA/Tools.h>
#include <TROOT.h>
#include <TSystem.h>

#include <algorithm>
#include <mutex>

namespace HepMargin {

namespace {

/// Loads ROOT's Python methods if it has them, and returns whether PyKeras is among them. Python does not start.
bool FindPyKeras()
{
   TString library = "libPyMVA";
   if (gSystem->FindDynamicLibrary(library, true))
      gSystem->Load(library);
   return std::ranges::count(TMVA::ClassifierFactory::Instance().List(), "PyKeras") > 0;
}

/// Through the interpreter, so that the library itself depends on neither PyMVA nor Python.
void StartPythonAndRun(const std::string &code)
{
   gROOT->ProcessLine("TMVA::PyMethodBase::PyInitialize();");
   const void *address = code.c_str();
   gROOT->ProcessLine(Text("TPython::Exec(reinterpret_cast<const char *>(", address, "));").c_str());
   HoldPythonsLock();
}

} // namespace

void Plugin::Load()
{
   TMVA::Tools::Instance();
   static std::once_flag installed;
   std::call_once(installed, InstallPyKerasRouter);
}

void Plugin::LoadPyKeras(const std::string &backend)
{
   if (backend != "jax" && backend != "tensorflow")
      throw InputError("The Keras back end is '" + backend + "', but it must be 'jax' or 'tensorflow'.");
   Load();
   if (!HasPyKeras() || gSystem->Load("libROOTTPython") < 0)
      RefuseMissingPyKeras();
   StartPythonAndRun(PythonToChooseBackend(backend));
}

bool Plugin::HasPyKeras()
{
   static const bool found = FindPyKeras();
   return found;
}

} // namespace HepMargin
