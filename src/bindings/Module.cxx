#include "Bindings.h"
#include "hepmargin/core/Error.h"
#include "hepmargin/core/SimdTarget.h"
#include "hepmargin/core/Threads.h"

using namespace HepMargin;

namespace {

void Raise(const char *type, const std::exception &error)
{
   PyErr_SetString(nb::module_::import_("hepmargin.errors").attr(type).ptr(), error.what());
}

void Translate(const std::exception_ptr &thrown, void *)
{
   try {
      std::rethrow_exception(thrown);
   } catch (const OutputError &error) {
      Raise("OutputError", error);
   } catch (const InputError &error) {
      Raise("InputError", error);
   } catch (const ModelFileError &error) {
      Raise("ModelFileError", error);
   } catch (const Error &error) {
      Raise("HepMarginError", error);
   }
}

} // namespace

NB_MODULE(_core, module)
{
   nb::set_leak_warnings(false); // objects that are alive at exit are no leak, and the list would alarm users
   nb::register_exception_translator(Translate);
   module.def("allowed_threads", &AllowedThreads);
   module.def("simd_target", &SimdTarget);
   BindNet(module.def_submodule("net"));
   BindStats(module.def_submodule("stats"));
   BindSvm(module);
   BindTuning(module.def_submodule("tuning"));
}
