// The k-fold model. Each event is scored by a fold that did not train on it.
//
//    ReadNAME reader(variables);
//    double response = reader.GetMvaValue(values, id);  // without the id, if the model was trained without

namespace ReadNAMEModel {

using ReadNAME_fold1Model::nClasses;
using ReadNAME_fold1Model::nVariables;
using ReadNAME_fold1Model::RangeMonitor;
using ReadNAME_fold1Model::variables;

// The range is checked once for each event, and not by each fold.
template <class Fold>
Fold WithoutRangeCheck()
{
   Fold fold(std::vector<std::string>(variables, variables + nVariables));
   fold.AllowOutside();
   return fold;
}

// The probability of each class, or each target.
template <class Fold>
std::vector<double> Respond(const std::vector<double> &event)
{
   static const Fold fold = WithoutRangeCheck<Fold>();
   return nClasses == 0 ? fold.GetRegressionValues(event) : fold.GetMulticlassValues(event);
}

typedef std::vector<double> (*Responder)(const std::vector<double> &);

// The folds, and the events that each held out. Every array ends with a spare element, so that none is empty.
// DEFINITIONS

const HepMargin::FoldLookup::Sample sample = {version, nVariables,       nModels,           nRepeats,       factors,
                                              nPoints, firstProjections, secondProjections, modelsOfPoints, nIds,
                                              ids,     modelsOfIds};

} // namespace ReadNAMEModel

class ReadNAME : public IClassifierReader {
public:
   typedef std::vector<double> Values;

   ReadNAME(const std::vector<std::string> &names)
      : fMonitor(new ReadNAMEModel::RangeMonitor), fAveragesNew(ReadNAMEModel::averagesNew)
   {
      fStatusIsClean = ReadNAME_fold1(names).IsStatusClean();
   }

   // Scores events at the edge of the training's range, even if most lie outside it.
   void AllowOutside() { fMonitor.reset(); }

   // Gives the average of all folds to events that were not in the sample.
   void AverageFolds() { fAveragesNew = true; }

   // The probability of signal, or the first of several responses.
   double GetMvaValue(const Values &event) const override { return Main(Responses(event, nullptr)); }
   double GetMvaValue(const Values &event, std::uint64_t id) const { return Main(Responses(event, &id)); }

   Values GetMulticlassValues(const Values &event) const { return Responses(event, nullptr); }
   Values GetMulticlassValues(const Values &event, std::uint64_t id) const { return Responses(event, &id); }

   Values GetRegressionValues(const Values &event) const { return Responses(event, nullptr); }
   Values GetRegressionValues(const Values &event, std::uint64_t id) const { return Responses(event, &id); }

private:
   // Of two classes, the second is the signal.
   static double Main(const Values &responses) { return responses[ReadNAMEModel::nClasses == 2 ? 1 : 0]; }

   void Check(const Values &event, const std::uint64_t *id) const
   {
      const char *idName = ReadNAMEModel::idName[0];
      if (!fStatusIsClean)
         throw std::invalid_argument("ReadNAME: the variables are not those of the training, in their order");
      if (!id && *idName)
         throw std::invalid_argument(std::string("ReadNAME: the folds go by the event id ") + idName +
                                     ". Pass it after the variables");
      if (id && ReadNAMEModel::nIds == 0)
         throw std::invalid_argument("ReadNAME: the model was trained without event ids. Pass none");
      ReadNAME_fold1Model::Features(event, fMonitor.get()); // for its checks
   }

   Values Responses(const Values &event, const std::uint64_t *id) const
   {
      Check(event, id);
      std::vector<int> chosen;
      HepMargin::FoldLookup::Choose(ReadNAMEModel::sample, event.data(), id, fAveragesNew, chosen);
      Values means;
      for (const int fold : chosen) {
         const Values responses = ReadNAMEModel::responders[fold](event);
         means.resize(responses.size());
         for (std::size_t k = 0; k < means.size(); ++k)
            means[k] += responses[k] / chosen.size();
      }
      return means;
   }

   std::shared_ptr<ReadNAMEModel::RangeMonitor> fMonitor;
   bool fAveragesNew;
};
