#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace HepMargin {

/// Streams its arguments into one string.
template <class... Parts>
std::string Text(const Parts &...parts)
{
   std::ostringstream text;
   text.imbue(std::locale::classic()); // the program's own may put commas into numbers
   (text << ... << parts);
   return text.str();
}

/// Base of every error. A message names the thing, the value and the way out.
class Error : public std::runtime_error {
public:
   template <class... Parts>
   explicit Error(const std::string &start, const Parts &...rest) : std::runtime_error(Text(start, rest...))
   {
   }
};

/// An option or an input that cannot be used.
class InputError : public Error {
public:
   using Error::Error;
};

/// A file that cannot be written.
class OutputError : public InputError {
public:
   using InputError::InputError;
};

/// A model file that is missing, damaged, or written by a later version.
class ModelFileError : public Error {
public:
   using Error::Error;
};

} // namespace HepMargin
