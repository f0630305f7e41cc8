#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <span>
#include <vector>

/// Lets a bound function take a one-dimensional NumPy array as a span.
template <class T>
struct nanobind::detail::type_caster<std::span<const T>> {
   NB_TYPE_CASTER(std::span<const T>, const_name("numpy.ndarray"))

   make_caster<ndarray<const T, ndim<1>, c_contig, device::cpu>> array;

   template <class Flags>
   bool from_python(handle source, Flags flags, cleanup_list *cleanup) noexcept
   {
      if (!array.from_python(source, flags, cleanup))
         return false;
      value = {array.value.data(), array.value.size()};
      return true;
   }
};

namespace HepMargin {

/// A NumPy array that holds a copy of the values.
template <class T>
nanobind::object ToNumPy(const std::vector<T> &values)
{
   static const T nothing{};
   return nanobind::ndarray<nanobind::numpy, T, nanobind::ndim<1>>(
             const_cast<T *>(values.empty() ? &nothing : values.data()), {values.size()})
      .cast(nanobind::rv_policy::copy);
}

} // namespace HepMargin
