#pragma once

// Changing bytes rarely turns a whole number into an extreme one, so half of the mutations do just that.

#include "hepmargin/core/Random.h"

#include <cstring>
#include <string>

extern "C" std::size_t LLVMFuzzerMutate(char *data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(char *data, std::size_t size, std::size_t room, unsigned seed)
{
   constexpr const char *kExtremes[] = {"",     "0",     "1",      "2",      "-1",         "64",   "10000", "1e12",
                                        "1e38", "1e308", "-1e308", "1e-320", "2147483648", "4e18", "nan",   "inf"};
   HepMargin::Random random(seed);
   std::string text(data, size);
   std::vector<std::size_t> numbers;
   for (std::size_t at = 1; at < size; ++at)
      if (std::strchr("0123456789-", data[at]) && std::strchr("\" >=[,;@", data[at - 1]))
         numbers.push_back(at);
   if (numbers.empty() || random.Below(2))
      return LLVMFuzzerMutate(data, size, room);
   const std::size_t begin = numbers[random.Below(numbers.size())];
   const std::size_t end = text.find_first_not_of("0123456789.e+-", begin);
   text.replace(begin, end - begin, kExtremes[random.Below(std::size(kExtremes))]);
   return text.copy(data, room);
}
