#include "svm/SupportVectors.h"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace HepMargin::Svm {

namespace {

/// The events that any machine uses, in rising order.
std::vector<int> UsedEvents(const std::vector<Machine> &machines, std::size_t events)
{
   std::vector<bool> isUsed(events);
   for (const Machine &machine : machines)
      for (const int event : machine.support)
         isUsed[event] = true;
   std::vector<int> used;
   for (std::size_t event = 0; event < events; ++event)
      if (isUsed[event])
         used.push_back(event);
   return used;
}

} // namespace

void SetSupport(Machine &machine, std::span<const double> coefficients)
{
   machine.support.clear();
   machine.coefficients.clear();
   for (std::size_t i = 0; i < coefficients.size(); ++i)
      if (coefficients[i] != 0) {
         machine.support.push_back(i);
         machine.coefficients.push_back(coefficients[i]);
      }
}

std::vector<int> GatherSupport(ModelData &model, TableView events, std::span<const int> labels)
{
   const auto labelOf = [&](int event) { return model.IsRegression() ? 0 : labels[event]; };
   std::vector<int> used = UsedEvents(model.machines, events.rows);
   std::ranges::stable_sort(used, {}, labelOf);

   model.supportVectors = SelectRows(events, used);
   model.supportClasses.clear();
   std::vector<int> rowOf(events.rows);
   for (std::size_t row = 0; row < used.size(); ++row) {
      rowOf[used[row]] = row;
      model.supportClasses.push_back(labelOf(used[row]));
   }
   for (Machine &machine : model.machines) {
      std::vector<double> byRow(used.size());
      for (std::size_t n = 0; n < machine.support.size(); ++n)
         byRow[rowOf[machine.support[n]]] = machine.coefficients[n];
      SetSupport(machine, byRow);
   }
   return used;
}

std::vector<int> InterleavedOrder(std::size_t count)
{
   // A stride of the golden ratio spreads them most evenly. One that is coprime to the count visits each once.
   auto stride = static_cast<std::size_t>(count / std::numbers::phi);
   while (count > 0 && std::gcd(stride, count) != 1)
      ++stride;
   std::vector<int> order(count);
   for (std::size_t n = 0; n < count; ++n)
      order[n] = n * stride % count;
   return order;
}

} // namespace HepMargin::Svm
