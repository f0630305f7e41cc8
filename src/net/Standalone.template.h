// A classifier of points as bounded from below, from hepmargin. It needs the C++11 standard library and nothing else.
//
//    std::vector<std::string> variables = {...};      // your names: the couplings, in any order
//    ReadNAME reader(variables);
//    double probability = reader.GetMvaValue(values); // or GetMvaError, IsBounded, GetWitness

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/IClassifierReader.h"

namespace ReadNAMEModel {

typedef std::vector<double> Row;

// A dense layer. From weights[first] on, it has a row for each input, and then one for the bias.
struct Dense {
   std::size_t first, inputs, outputs;
};

// V is a quadratic form in pairs of fields. A term of its derivative by one pair is a monomial's coefficient times the
// monomial's other pair.
struct Term {
   std::size_t pair, monomial, other;
};

// The network's numbers. Every array ends with a spare element, so that none is empty.
// DEFINITIONS

inline Row Apply(const Dense &dense, const double *x)
{
   const float *kernel = weights + dense.first;
   const float *bias = kernel + dense.inputs * dense.outputs;
   Row y(bias, bias + dense.outputs);
   for (std::size_t k = 0; k < dense.inputs; ++k) {
      const float *row = kernel + k * dense.outputs;
      for (std::size_t j = 0; j < dense.outputs; ++j)
         y[j] += x[k] * row[j];
   }
   return y;
}

inline Row Unit(Row x)
{
   double square = 0;
   for (double value : x)
      square += value * value;
   for (double &value : x)
      value /= std::sqrt(std::max(square, 1e-12));
   return x;
}

inline double Silu(double x)
{
   return x / (1 + std::exp(-x));
}

inline double Softplus(double x)
{
   return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
}

// The network `dropout`: each member is one pass with its own masks.
inline Row LogitsOfPasses(const Row &x)
{
   Row logits(nPasses);
   const float *mask = masks;
   for (double &logit : logits) {
      Row hidden = x;
      for (const Dense *layer = layers; layer != layers + nLayers; ++layer) {
         hidden = Apply(*layer, hidden.data());
         for (std::size_t j = 0; j < hidden.size(); ++j)
            hidden[j] = std::max(hidden[j], 0.0) * mask[j];
         mask += hidden.size();
      }
      for (std::size_t j = 0; j < hidden.size(); ++j)
         logit += hidden[j] * output[j];
   }
   return logits;
}

// The layers of the network `fields`. They give each field for all heads, and then the features.
inline Row RunLayers(const Row &x)
{
   Row hidden = Unit(Apply(projection[0], x.data()));
   for (const Dense *layer = layers; layer != layers + nLayers; ++layer) {
      hidden = Apply(*layer, hidden.data());
      for (double &value : hidden)
         value = Silu(value);
   }
   return Apply(proposals[0], hidden.data());
}

// Returns V at `field`, and sets `moved` to that field after one step of gradient descent.
inline double EvaluateAndStep(const Row &monomials, const Row &field, double stepLength, Row &moved)
{
   double value = 0;
   moved = field;
   for (const Term *term = terms; term != terms + nTerms; ++term) {
      const int *pair = pairs + 2 * term->pair;
      const int *other = pairs + 2 * term->other;
      const double slope = monomials[term->monomial] * field[other[0]] * field[other[1]];
      value += slope * field[pair[0]] * field[pair[1]] / 2;
      moved[pair[0]] -= stepLength * slope * field[pair[1]];
      moved[pair[1]] -= stepLength * slope * field[pair[0]];
   }
   return value;
}

struct Minimum {
   double value;
   Row field; // without those that the gauge fixes
};

// The lowest V on the way downhill from the field that each head proposes.
inline Minimum Descend(const Row &x, const Row &outputs)
{
   const Row monomials = Apply(coefficients[0], x.data());
   Minimum lowest = {HUGE_VAL, Row()};
   Row moved(nUnfixed);
   for (std::size_t head = 0; head != nHeads; ++head) {
      for (std::size_t i = 0; i != nUnfixed; ++i)
         moved[i] = outputs[i * nHeads + head];
      // V is also wanted after the last step. There the step length is the spare element.
      for (std::size_t step = 0; step != nSteps + 1; ++step) {
         const Row field = Unit(moved);
         const double value = EvaluateAndStep(monomials, field, steps[step], moved);
         if (value < lowest.value) {
            lowest.value = value;
            lowest.field = field;
         }
      }
   }
   return lowest;
}

// The network `fields`: the members lie in pairs around the lowest V, less an excess.
inline Row LogitsOfHeads(const Row &x)
{
   const Row outputs = RunLayers(x);
   const Row atFixedFields = Apply(fixedFields[0], x.data());
   const double lowestFixed = *std::min_element(atFixedFields.begin(), atFixedFields.end());
   const double lowest = std::min(Descend(x, outputs).value, lowestFixed);

   Row features(outputs.begin() + nUnfixed * nHeads, outputs.end());
   for (double &feature : features)
      feature = Softplus(feature);
   Row offsets = Apply(deviations[0], features.data());
   const double centre = lowest - offsets.back(); // the last is the excess
   offsets.pop_back();

   Row logits;
   for (double offset : offsets) {
      logits.push_back(std::min(centre + offset, lowestFixed + leeway));
      logits.push_back(std::min(centre - offset, lowestFixed + leeway));
   }
   return logits;
}

// A field from the bank, or else from the heads, at which V is clearly negative. It is empty if there is none.
inline Row FindWitness(const Row &x)
{
   const Row products = Apply(planes[0], x.data());
   for (std::size_t n = 0; n < products.size(); ++n)
      if (products[n] < clearProduct)
         return Row(witnesses + n * nFields, witnesses + (n + 1) * nFields);
   if (nHeads == 0)
      return Row();
   const Minimum lowest = Descend(x, RunLayers(x));
   if (!(lowest.value < clearLogit))
      return Row();
   Row witness(nFields);
   for (std::size_t i = 0; i != nUnfixed; ++i)
      witness[unfixed[i]] = lowest.field[i];
   return witness;
}

} // namespace ReadNAMEModel

class ReadNAME : public IClassifierReader {
public:
   // The status is clean if each coupling's variable is named once.
   ReadNAME(const std::vector<std::string> &names) : fSize(names.size())
   {
      using namespace ReadNAMEModel;
      for (std::size_t k = 0; k < nCouplings; ++k) {
         fColumns.push_back(std::find(names.begin(), names.end(), variables[k]) - names.begin());
         if (std::count(names.begin(), names.end(), variables[k]) != 1) {
            fStatusIsClean = false;
            fUnmatched = variables[k];
         }
      }
   }

   // The probability that the point is bounded: the mean over the members of the posterior.
   double GetMvaValue(const std::vector<double> &point) const override { return Mean(GetMembers(point)); }

   // The members' standard deviation.
   double GetMvaError(const std::vector<double> &point) const
   {
      const std::vector<double> members = GetMembers(point);
      const double mean = Mean(members);
      std::vector<double> squares;
      for (double member : members)
         squares.push_back((member - mean) * (member - mean));
      return std::sqrt(Mean(squares));
   }

   bool IsBounded(const std::vector<double> &point) const { return GetMvaValue(point) > 0.5; }

   // Each member's probability.
   std::vector<double> GetMembers(const std::vector<double> &point) const
   {
      using namespace ReadNAMEModel;
      const Row x = UnitCouplings(point);
      const Row logits = nHeads > 0 ? LogitsOfHeads(x) : LogitsOfPasses(x);
      Row members;
      for (double logit : logits)
         members.push_back(1 / (1 + std::exp(-logit)));
      return members;
   }

   // A field at which V is negative, so that the point is certainly not bounded. It is empty if none is found.
   std::vector<double> GetWitness(const std::vector<double> &point) const
   {
      return ReadNAMEModel::FindWitness(UnitCouplings(point));
   }

private:
   static double Mean(const std::vector<double> &values)
   {
      double sum = 0;
      for (double value : values)
         sum += value;
      return sum / values.size();
   }

   // The couplings in their own order, at length one.
   std::vector<double> UnitCouplings(const std::vector<double> &point) const
   {
      if (!fStatusIsClean)
         throw std::invalid_argument("ReadNAME: the variable " + fUnmatched + " must be named once");
      if (point.size() != fSize)
         throw std::invalid_argument("ReadNAME: the point has the wrong number of values");
      std::vector<double> x;
      double largest = 0;
      for (std::size_t k = 0; k < fColumns.size(); ++k) {
         const double value = point[fColumns[k]];
         if (!std::isfinite(value))
            throw std::invalid_argument(std::string("ReadNAME: ") + ReadNAMEModel::variables[k] + " is not finite");
         x.push_back(value);
         largest = std::max(largest, std::abs(value));
      }
      if (largest == 0)
         throw std::invalid_argument("ReadNAME: all couplings are zero");
      for (double &value : x)
         value /= largest; // so that the squares cannot overflow
      return ReadNAMEModel::Unit(x);
   }

   std::size_t fSize;
   std::vector<std::size_t> fColumns; // for each coupling, its place among the names
   std::string fUnmatched;            // a coupling that is not named once
};
