#pragma once

namespace HepMargin {

/// The set-up line of a macro. Naming this class makes ROOT load the library, which registers its TMVA methods.
struct Plugin {
   static void Load();
};

} // namespace HepMargin
