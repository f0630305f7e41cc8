#pragma once

// Copies a data frame's column without writing its name into an expression. The library has ROOT compile these for
// the column's type. Each returns whether that type will do.

#include <ROOT/RDataFrame.hxx>

#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace HepMargin::TypedColumns {

struct Request {
   ROOT::RDF::RNode &frame;
   std::string name;      ///< of the new column
   std::string column;    ///< the one to read
   std::size_t index = 0; ///< of an element
};

template <class T>
bool Copy(Request &request)
{
   request.frame = request.frame.Define(request.name, [](const T &value) { return value; }, {request.column});
   return true;
}

template <class T>
bool Number(Request &request)
{
   if constexpr (std::is_convertible_v<T, double>) {
      const auto read = [](const T &value) { return static_cast<double>(value); };
      request.frame = request.frame.Define(request.name, read, {request.column});
   }
   return std::is_convertible_v<T, double>;
}

template <class T, class = void>
constexpr bool kIsArrayOfNumbers = false;
template <class T>
constexpr bool kIsArrayOfNumbers<T, std::void_t<typename T::value_type>> = std::is_arithmetic_v<typename T::value_type>;

/// An element that an event lacks is NaN: not measured.
template <class T>
bool Element(Request &request)
{
   if constexpr (kIsArrayOfNumbers<T>) {
      const auto read = [index = request.index](const T &array) {
         return index < array.size() ? static_cast<double>(array[index]) : std::numeric_limits<double>::quiet_NaN();
      };
      request.frame = request.frame.Define(request.name, read, {request.column});
   }
   return kIsArrayOfNumbers<T>;
}

template <class T>
bool Id(Request &request)
{
   if constexpr (std::is_arithmetic_v<T>) {
      const auto read = [column = request.column](T id) {
         if constexpr (std::is_floating_point_v<T>) {
            if (id != std::floor(id) || std::abs(id) >= std::ldexp(1.0, std::numeric_limits<T>::digits))
               throw std::runtime_error("The event id " + column + " has the value " + std::to_string(id) +
                                        ", which is not whole or has lost bits. Give an integer column.");
            return static_cast<ULong64_t>(static_cast<Long64_t>(id));
         } else {
            return static_cast<ULong64_t>(id);
         }
      };
      request.frame = request.frame.Define(request.name, read, {request.column});
   }
   return std::is_arithmetic_v<T>;
}

} // namespace HepMargin::TypedColumns
