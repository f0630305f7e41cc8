#pragma once

#include <TMVA/DataSet.h>
#include <TMVA/MethodBase.h>

#include <memory>
#include <string>

namespace HepMargin {

/// What the plugin's TMVA methods share.
class PluginMethod : public TMVA::MethodBase {
public:
   PluginMethod(const TString &job, TMVA::Types::EMVA type, const TString &title, TMVA::DataSetInfo &data,
                const TString &options = "")
      : MethodBase(job, type, title, data, options)
   {
   }
   PluginMethod(TMVA::Types::EMVA type, TMVA::DataSetInfo &data, const TString &weightFile);

   /// Whether a Reader passes NaN on to this method, where it would answer −999 itself.
   bool TakesNaN() const { return fBlank != nullptr; }

protected:
   /// The event to respond to, before VarTransform. Call it once for each response.
   const TMVA::Event &TakeEvent();

   /// Has no effect outside a Reader.
   void LetNaNThrough();

   /// Writes a standalone class to `path`, or beside the weight file if that is empty.
   void WriteClass(const TString &path, const std::string &source) const;

   using MethodBase::ReadWeightsFromStream;
   void ReadWeightsFromStream(std::istream &) override;

private:
   std::unique_ptr<TMVA::DataSet> fBlank;
};

} // namespace HepMargin
