#pragma once

#include <string>

namespace HepMargin {

/// The set-up line of a macro. Naming this class makes ROOT load the library, which registers its TMVA methods.
struct Plugin {
   /// Also lets PyKeras book the models of export_pykeras. Python starts only when one is booked, and any other Keras
   /// model gets ROOT's own method.
   static void Load();

   /// Load(), for a macro that imports Keras itself or books Keras models of its own. It starts Python and chooses the
   /// back end, "jax" or "tensorflow", so it must come before Keras is imported.
   static void LoadPyKeras(const std::string &backend = "jax");

   /// Whether this ROOT was built with PyKeras.
   static bool HasPyKeras();
};

} // namespace HepMargin
