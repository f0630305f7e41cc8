// The Python that the plugin runs in PyKeras's namespace. It needs Keras, but not the package hepmargin.

#include "tmva/keras/KerasPython.h"

#include "hepmargin/tmva/keras/ExportedKeras.h"

namespace HepMargin {

namespace {

constexpr const char *kPrepare = R"(
def prepare(backend):
    import importlib.util, sys
    for package in ("jax", "keras") if backend == "jax" else ("tensorflow", "tf_keras"):
        if package not in sys.modules and importlib.util.find_spec(package) is None:
            return f"The model needs: pip install {package}. The native method BFB needs no Python."
    running = sys.modules["keras"].backend.backend() if "keras" in sys.modules else backend
    if running == backend == "tensorflow" and "tensorflow" in sys.modules:
        running += "" if sys.modules["tensorflow"].keras.Model.__module__.startswith("tf_keras") else " without tf_keras"
    if running != backend:
        return (f"The model was exported for the back end {backend}, but Keras already runs on {running}. Call "
                f"hepmargin.load_plugin('{backend}') before Keras is imported, or use the native method BFB.")
    if backend == "jax":  # handing an event to another thread takes as long as the model; no effect once JAX has run
        importlib.import_module("jax").config.update("jax_cpu_enable_async_dispatch", False)
    return ""
)";

// Keras's predict sets up a data pipeline on every call, which takes a hundred times as long as the model.
constexpr const char *kAccelerate = R"(
def accelerate(model, event, backend):
    import numpy
    if backend == "jax":
        import jax
        with jax.default_device(jax.devices("cpu")[0]):
            forward = jax.jit(model).lower(event).compile({"xla_cpu_multi_thread_eigen": False})
    else:
        import tensorflow
        session = tensorflow.compat.v1.keras.backend.get_session()
        forward = session.make_callable(model.output, [model.input])
    many = model.predict
    model.predict = lambda x, **options: numpy.asarray(forward(x)) if len(x) == 1 else many(x, **options)
)";

} // namespace

std::string KerasSettings(const std::string &backend)
{
   // Python keeps its own copy of the environment. PyKeras fails with Keras 3 on TensorFlow, so that route uses
   // tf_keras.
   return Text("__import__('os').environ.update(KERAS_BACKEND='", backend, "'",
               backend == "tensorflow" ? ", TF_USE_LEGACY_KERAS='1')" : ")");
}

std::string KerasExport::Preparation() const
{
   return Text(kPrepare, "problem = prepare('", fBackend, "')\nif not problem: ", KerasSettings(fBackend), '\n');
}

std::string KerasExport::Acceleration() const
{
   return Text(kAccelerate, "accelerate(model, vals, '", fBackend, "')\n");
}

} // namespace HepMargin
