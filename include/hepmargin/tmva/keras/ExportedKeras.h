#pragma once

// How the plugin runs a model from export_pykeras in ROOT's PyKeras. Users need nothing from this file.

#include "hepmargin/core/Error.h"

#include <TMVA/MethodBase.h>

#include <optional>
#include <string>
#include <vector>

namespace HepMargin {

/// What a weight file says about the exported model beside it.
class KerasExport {
public:
   /// From a Reader's weight file, or a Factory's option Model=FOLDER. Nothing for any other Keras model. Both check
   /// the model's file and the variables.
   static std::optional<KerasExport> ForReader(const TString &weightFile, const TMVA::DataSetInfo &data);
   static std::optional<KerasExport> ForFactory(const TString &options, const TMVA::DataSetInfo &data);

   /// PyKeras's own options for this model.
   TString Options() const;
   bool HasUncertainty() const { return !fUncertainty.empty(); }

   /// Python that chooses Keras's back end, and leaves any obstacle in the string `problem`.
   std::string Preparation() const;
   /// Python that makes `model.predict` fast for one event.
   std::string Acceleration() const;

   /// Copies the model to where the method will write its weight file.
   void CopyFor(const TMVA::MethodBase &method);
   void AddXmlTo(void *parent) const;

private:
   static std::optional<KerasExport> Read(const std::string &weightFile);

   std::string fModel;  ///< the path of Keras's file
   std::string fDigest; ///< its MD5
   std::string fBackend, fUncertainty;
   std::string fOtherOptions;
   std::vector<std::string> fVariables;
};

/// ROOT's PyKeras for an exported model. It is a template, which the interpreter instantiates, so that the library
/// depends on neither PyMVA nor Python.
template <class PyKeras>
class ExportedKeras : public PyKeras {
public:
   /// A Reader gives neither job nor title, and its weight file in place of the options.
   static TMVA::IMethod *Create(const TString &job, const TString &title, TMVA::DataSetInfo &data,
                                const TString &options, const KerasExport &exported)
   {
      if (job.IsNull() && title.IsNull())
         return new ExportedKeras(exported, data, options);
      return new ExportedKeras(exported, job, title, data, exported.Options());
   }

   void Init() override
   {
      PyKeras::Init();
      Run(fExport.Preparation());
      const std::string problem = this->PyStringAsString(this->GetValueFromDict(this->fLocalNS, "problem"));
      if (!problem.empty())
         throw InputError(problem);
   }

   void Train() override
   {
      fExport.CopyFor(*this);
      PointToModel();
   }

   void AddWeightsXMLTo(void *parent) const override { fExport.AddXmlTo(parent); }
   void ReadWeightsFromXML(void *) override { PointToModel(); }

   Double_t GetMvaValue(Double_t *errorLow, Double_t *errorHigh) override
   {
      if (!fAccelerated) {
         PyKeras::GetMvaValue(nullptr, nullptr); // loads the model
         Run(fExport.Acceleration());
         fAccelerated = true;
      }
      const std::vector<Float_t> &outputs = PyKeras::GetMulticlassValues();
      for (Double_t *error : {errorLow, errorHigh})
         if (error)
            *error = fExport.HasUncertainty() ? outputs[1] : -1;
      return outputs[0];
   }

private:
   template <class... Arguments>
   explicit ExportedKeras(const KerasExport &exported, Arguments &&...arguments)
      : PyKeras(arguments...), fExport(exported)
   {
   }

   void Run(const std::string &code)
   {
      constexpr int kStatements = 257; // Py_file_input
      this->PyRunString(code.c_str(), "Python could not set up the exported model", kStatements);
   }

   /// Has PyKeras parse the options that name the model's file.
   void PointToModel()
   {
      this->SetOptions(fExport.Options());
      this->ResetSetFlag();
      this->ParseOptions();
   }

   KerasExport fExport;
   bool fAccelerated = false;
};

} // namespace HepMargin
