#pragma once

#include <string>

namespace HepMargin {

/// The set-up line of a macro. Naming this class makes ROOT load the library, which registers its TMVA methods.
struct Plugin {
   static void Load();

   /// Load(), and what TMVA's PyKeras needs for a model exported for this back end: "jax" or "tensorflow".
   /// It starts Python, and must come before Keras is imported.
   static void LoadPyKeras(const std::string &backend = "jax");

   /// Whether this ROOT was built with PyKeras.
   static bool HasPyKeras();
};

} // namespace HepMargin
