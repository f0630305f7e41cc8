"""The Python that the plugin runs for an exported Keras model. It is compiled into the library as text.

It needs Keras, but not the package hepmargin.
"""

import importlib.util
import os
import sys

PACKAGES = {"jax": ("jax", "keras"), "tensorflow": ("tensorflow", "tf_keras")}


def choose_backend(backend):
    """Sets the environment that Keras reads on import. Python keeps its own copy, so C++ cannot."""
    os.environ["KERAS_BACKEND"] = backend
    if backend == "tensorflow":  # on which PyKeras fails with Keras 3
        os.environ["TF_USE_LEGACY_KERAS"] = "1"


def running_backend(wanted):
    """The back end that Keras has been imported with, or `wanted` if it can still be chosen."""
    running = sys.modules["keras"].backend.backend() if "keras" in sys.modules else wanted
    if running == wanted == "tensorflow" and "tensorflow" in sys.modules:
        models = sys.modules["tensorflow"].keras.Model.__module__
        if not models.startswith("tf_keras"):
            return "tensorflow without tf_keras"
    return running


def prepare(backend):
    """Chooses the back end. Returns what stands in the way, or an empty string."""
    for package in PACKAGES[backend]:
        if package not in sys.modules and importlib.util.find_spec(package) is None:
            return f"The model needs: pip install {package}. The native method BFB needs no Python."
    running = running_backend(backend)
    if running != backend:
        return (
            f"The model was exported for the back end {backend}, but Keras already runs on {running}. Call "
            f"hepmargin.load_plugin('{backend}') before Keras is imported, or use the native method BFB."
        )
    if backend == "jax":
        import jax

        # Handing an event to another thread takes as long as the model. This has no effect once JAX has run.
        jax.config.update("jax_cpu_enable_async_dispatch", False)
    choose_backend(backend)
    return ""


def compile_for_one_event(model, event, backend):
    if backend == "jax":
        import jax

        with jax.default_device(jax.devices("cpu")[0]):
            return jax.jit(model).lower(event).compile({"xla_cpu_multi_thread_eigen": False})
    import tensorflow

    if tensorflow.executing_eagerly():  # from ROOT 6.40
        return tensorflow.function(model).get_concrete_function(event)
    session = tensorflow.compat.v1.keras.backend.get_session()
    return session.make_callable(model.output, [model.input])


def accelerate(model, event, backend):
    """Keras's predict sets up a data pipeline on every call, which takes a hundred times as long as the model."""
    import numpy

    predict_one = compile_for_one_event(model, event, backend)
    predict_many = model.predict

    def predict(events, **options):
        if len(events) == 1:
            return numpy.asarray(predict_one(events))
        return predict_many(events, **options)

    model.predict = predict
