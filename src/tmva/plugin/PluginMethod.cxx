#include "tmva/plugin/PluginMethod.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Files.h"
#include "tmva/plugin/Variables.h"
#include "tmva/workarounds/DataSets.h"

#include <TMVA/DataSetInfo.h>

#include <utility>

namespace HepMargin {

namespace {

/// A method that throws once its base is made ends the process, so this runs before.
const TString &Checked(const TString &weightFile, const TMVA::DataSetInfo &data)
{
   CheckReadersVariables(weightFile.Data(), data);
   return weightFile;
}

} // namespace

PluginMethod::PluginMethod(TMVA::Types::EMVA type, TMVA::DataSetInfo &data, const TString &weightFile)
   : MethodBase(type, data, Checked(weightFile, data))
{
}

void PluginMethod::BindEventId(std::function<std::uint64_t()> read)
{
   if (!KnowsIds())
      throw InputError(GetName(), " knows no ids: it was not cross-validated with the option EventId, or --event-id.");
   fReadId = std::move(read);
}

std::optional<std::uint64_t> PluginMethod::EventId() const
{
   if (!fReadId)
      return std::nullopt;
   return fReadId();
}

void PluginMethod::AverageFolds()
{
   throw InputError(GetName(), " is a single model, so there are no folds to average.");
}

const TMVA::Event &PluginMethod::TakeEvent()
{
   // TMVA clears a passed event only if no error is thrown, and it would then stand in for all later ones.
   if (fTmpEvent)
      return *std::exchange(fTmpEvent, nullptr);
   const TMVA::DataSet *events = TakesNaN() ? DataInfo().GetDataSet() : Data();
   return *events->GetEvent();
}

/// The Reader looks for NaN in the method's own data set. That gets an event of zeros, which TakeEvent passes over.
void PluginMethod::LetNaNThrough()
{
   const bool inReader = GetNVariables() > 0 && DataInfo().GetVariableInfo(0).GetExternalLink();
   if (!inReader)
      return;
   fZeros = DataSetOfZeros(DataInfo());
   fTmpData = fZeros.get();
}

void PluginMethod::WriteClass(const TString &path, const std::string &source) const
{
   const TString file = path.IsNull() ? GetWeightFileDir() + "/" + GetJobName() + "_" + GetName() + ".class.C" : path;
   Log() << TMVA::kINFO << "Creating standalone class: " << file << TMVA::Endl;
   WriteAtomically(file.Data(), source);
}

void PluginMethod::ReadWeightsFromStream(std::istream &)
{
   throw ModelFileError(GetMethodTypeName().Data(), " reads only weight files whose name ends in .xml.");
}

} // namespace HepMargin
