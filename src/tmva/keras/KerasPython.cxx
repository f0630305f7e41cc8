// The calls into set_up.py.

#include "tmva/keras/KerasPython.h"

#include "embedded/KerasSetUp.h"
#include "hepmargin/tmva/keras/ExportedKeras.h"

namespace HepMargin {

namespace {

/// Python that loads set_up.py as the module _hepmargin_keras, and then runs a statement. The file has no '''.
std::string WithSetUp(const std::string &statement)
{
   return Text("_hepmargin_keras = __import__('types').ModuleType('set_up')\n", "exec(r'''", Embedded::kKerasSetUp,
               "''', vars(_hepmargin_keras))\n", statement, '\n');
}

} // namespace

std::string PythonToChooseBackend(const std::string &backend)
{
   return WithSetUp(Text("_hepmargin_keras.choose_backend('", backend, "')"));
}

std::string KerasExport::Preparation() const
{
   return WithSetUp(Text("problem = _hepmargin_keras.prepare('", fBackend, "')"));
}

std::string KerasExport::Acceleration() const
{
   // PyKeras calls its model `model`, and its array for one event `vals`.
   return WithSetUp(Text("_hepmargin_keras.accelerate(model, vals, '", fBackend, "')"));
}

} // namespace HepMargin
