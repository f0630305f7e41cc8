#include "tmva/workarounds/PyKerasRouter.h"

#include "hepmargin/tmva/Plugin.h"
#include "hepmargin/tmva/keras/ExportedKeras.h"
#include "tmva/plugin/PluginMethod.h"

#include <TInterpreter.h>
#include <TMVA/ClassifierFactory.h>

#include <map>
#include <utility>

#include <dlfcn.h>

namespace HepMargin {

namespace {

using Creator = TMVA::ClassifierFactory::Creator;
using Creators = std::map<std::string, Creator>;

// TMVA keeps its table of creators private. C++ lets an explicit instantiation name a private member.
Creators &RegisteredCreators();

template <Creators TMVA::ClassifierFactory::*Table>
struct CreatorsAccess {
   friend Creators &RegisteredCreators() { return TMVA::ClassifierFactory::Instance().*Table; }
};
template struct CreatorsAccess<&TMVA::ClassifierFactory::fCalls>;

Creator gRootsCreator = nullptr;

using ExportedCreator = TMVA::IMethod *(*)(const TString &job, const TString &title, TMVA::DataSetInfo &data,
                                           const TString &options, const KerasExport &exported);

/// The interpreter instantiates ExportedKeras, so that the library depends on neither PyMVA nor Python.
ExportedCreator CompileExportedCreator()
{
   gInterpreter->Declare(R"(#include <TMVA/MethodPyKeras.h>
      #include <hepmargin/tmva/keras/ExportedKeras.h>
      auto HepMarginPyKerasCreator() { return &HepMargin::ExportedKeras<TMVA::MethodPyKeras>::Create; })");
   return reinterpret_cast<ExportedCreator>(gInterpreter->Calc("HepMarginPyKerasCreator()"));
}

TMVA::IMethod *Route(const TString &job, const TString &title, TMVA::DataSetInfo &data, const TString &options)
{
   const std::optional<KerasExport> exported =
      IsForReader(job, title) ? KerasExport::ForReader(options, data) : KerasExport::ForFactory(options, data);
   if (!exported)
      return gRootsCreator(job, title, data, options);

   static const ExportedCreator create = CompileExportedCreator();
   if (!create)
      throw Error("ROOT could not compile hepmargin/tmva/keras/ExportedKeras.h. Put the folder that holds hepmargin on "
                  "ROOT_INCLUDE_PATH.");
   HoldPythonsLock();
   return create(job, title, data, options, *exported);
}

TMVA::IMethod *Refuse(const TString &, const TString &, TMVA::DataSetInfo &, const TString &)
{
   RefuseMissingPyKeras();
}

/// Calls a function of Python's C interface. If Python is not in the process, the result is 0.
int CallPython(const char *name)
{
   const auto function = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, name));
   return function ? function() : 0;
}

} // namespace

void InstallPyKerasRouter()
{
   if (Plugin::HasPyKeras())
      gRootsCreator = std::exchange(RegisteredCreators().at("PyKeras"), Route);
   else
      RegisterMethod(TMVA::Types::kPyKeras, "PyKeras", Refuse);
}

void RefuseMissingPyKeras()
{
   throw InputError("This ROOT has no PyKeras. The native method BFB runs the same model without it: book \"BFB\" with "
                    "Model=FOLDER, or the weight file from classifier.export_tmva.");
}

void HoldPythonsLock()
{
   if (CallPython("Py_IsInitialized") && !CallPython("PyGILState_Check"))
      CallPython("PyGILState_Ensure");
}

} // namespace HepMargin
