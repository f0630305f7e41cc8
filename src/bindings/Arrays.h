#pragma once

// Between NumPy's arrays and the core's spans, vectors and tables.

#include "hepmargin/core/Table.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <span>
#include <vector>

/// Lets a bound function take a one-dimensional NumPy array as a span.
template <class T>
struct nanobind::detail::type_caster<std::span<const T>> {
   using ArrayCaster = make_caster<ndarray<const T, ndim<1>, c_contig, device::cpu>>;
   NB_TYPE_CASTER(std::span<const T>, ArrayCaster::Name)

   ArrayCaster array;

   template <class Flags>
   bool from_python(handle source, Flags flags, cleanup_list *cleanup) noexcept
   {
      if (!array.from_python(source, flags, cleanup))
         return false;
      value = {array.value.data(), array.value.size()};
      return true;
   }
};

/// The same for a two-dimensional array, as a view.
template <>
struct nanobind::detail::type_caster<HepMargin::TableView> {
   using ArrayCaster = make_caster<ndarray<const double, ndim<2>, c_contig, device::cpu>>;
   NB_TYPE_CASTER(HepMargin::TableView, ArrayCaster::Name)

   ArrayCaster array;

   template <class Flags>
   bool from_python(handle source, Flags flags, cleanup_list *cleanup) noexcept
   {
      if (!array.from_python(source, flags, cleanup))
         return false;
      value = {array.value.data(), array.value.shape(0), array.value.shape(1)};
      return true;
   }
};

namespace HepMargin {

/// A NumPy array that holds a copy of the values.
template <class T>
auto ToNumPy(const std::vector<T> &values)
{
   static const T nothing{}; // an empty vector may have no address, and an array needs one
   T *data = const_cast<T *>(values.empty() ? &nothing : values.data());
   nanobind::ndarray<nanobind::numpy, T, nanobind::ndim<1>> array(data, {values.size()});
   return array.cast(nanobind::rv_policy::copy);
}

/// A NumPy array that takes over the table's memory.
inline auto ToNumPy(Table table)
{
   auto *held = new Table(std::move(table));
   const nanobind::capsule owner(held, [](void *pointer) noexcept { delete static_cast<Table *>(pointer); });
   nanobind::ndarray<nanobind::numpy, double> array(held->Values().data(), {held->Rows(), held->Columns()}, owner);
   return array.cast();
}

} // namespace HepMargin
