#include <hepmargin/net/Classifier.h>

// With only λ1 = λ2 = 1 and λ3, the 2HDM is bounded for λ3 > −1.
int main(int, char **arguments)
{
   const HepMargin::Net::Classifier classifier(arguments[1]);
   const auto label = [&](double l3) { return classifier.Label({1, 1, l3, 0, 0, 0, 0, 0, 0, 0}); };
   return label(0.5) && !label(-1.5) ? 0 : 1;
}
