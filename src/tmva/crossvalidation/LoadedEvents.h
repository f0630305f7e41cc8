#pragma once

#include <TMVA/DataLoader.h>
#include <TMVA/Event.h>

#include <cstdint>
#include <string>
#include <vector>

namespace HepMargin {

/// Every event of a loader that passes its cuts. TMVA's own data set will not do: it rescales the weights of its
/// training events, and holds an id in single precision.
struct LoadedEvents {
   /// `idExpression` may be empty.
   LoadedEvents(TMVA::DataLoader &loader, const std::string &idExpression);

   std::vector<TMVA::Event> events;
   std::vector<std::uint64_t> ids;
};

} // namespace HepMargin
