#pragma once

#include <TMVA/ClassifierFactory.h>
#include <TMVA/DataSet.h>
#include <TMVA/MethodBase.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace HepMargin {

/// A Reader asks for a method with neither job nor title, and passes the weight file in place of the options.
inline bool IsForReader(const TString &job, const TString &title)
{
   return job.IsNull() && title.IsNull();
}

template <class Method>
TMVA::IMethod *CreateMethod(const TString &job, const TString &title, TMVA::DataSetInfo &data, const TString &options)
{
   if (IsForReader(job, title))
      return new Method(data, options);
   return new Method(job, title, data, options);
}

/// Makes a method known to TMVA's Factory and Reader.
inline bool RegisterMethod(TMVA::Types::EMVA type, const char *name, TMVA::ClassifierFactory::Creator create)
{
   TMVA::Types::Instance().AddTypeMapping(type, name);
   return TMVA::ClassifierFactory::Instance().Register(name, create);
}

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
   bool TakesNaN() const { return fZeros != nullptr; }

   /// `read` gives the id of the Reader's current event.
   void BindEventId(std::function<std::uint64_t()> read);
   /// Has a k-fold model give the average of all folds to events that were not in its sample.
   virtual void AverageFolds();

protected:
   virtual bool KnowsIds() const { return false; }
   /// Nothing, unless one is bound.
   std::optional<std::uint64_t> EventId() const;

   /// The event to respond to, before VarTransform. Call it once for each response.
   const TMVA::Event &TakeEvent();

   /// Has no effect outside a Reader.
   void LetNaNThrough();

   /// Writes a standalone class to `path`, or beside the weight file if that is empty.
   void WriteClass(const TString &path, const std::string &source) const;

   using MethodBase::ReadWeightsFromStream;
   void ReadWeightsFromStream(std::istream &) override;

private:
   std::unique_ptr<TMVA::DataSet> fZeros; ///< see LetNaNThrough
   std::function<std::uint64_t()> fReadId;
};

} // namespace HepMargin
