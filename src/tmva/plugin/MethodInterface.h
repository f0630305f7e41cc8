#pragma once

// What passes between TMVA and a method: its creation, option strings, variables and XML.

#include <TMVA/ClassifierFactory.h>
#include <TMVA/DataSetInfo.h>
#include <TMVA/Types.h>

#include <string>
#include <utility>
#include <vector>

namespace HepMargin {

/// Makes the method known to TMVA's Factory and Reader.
template <class Method>
bool RegisterMethod(const char *name)
{
   TMVA::Types::Instance().AddTypeMapping(Method::kType, name);
   // The Reader asks for a method with neither job nor title, and passes the weight file in place of the options.
   return TMVA::ClassifierFactory::Instance().Register(
      name, [](const TString &job, const TString &title, TMVA::DataSetInfo &data, const TString &options) {
         return static_cast<TMVA::IMethod *>(job.IsNull() && title.IsNull() ? new Method(data, options)
                                                                            : new Method(job, title, data, options));
      });
}

/// The parts of an option string, each as its name and its value.
std::vector<std::pair<std::string, std::string>> OptionParts(const TString &options);

std::vector<std::string> Expressions(const std::vector<TMVA::VariableInfo> &columns);

/// Throws an InputError unless the Reader has the file's variables, in order. TMVA's own check says "FATAL error".
void CheckReadersVariables(const std::string &weightFile, const TMVA::DataSetInfo &data);

/// Throws an OutputError unless the weight file is whole. TMVA does not notice when it cannot write one.
void CheckWritten(const std::string &weightFile);

/// Between the nodes of TMVA's XML engine and text.
std::string XmlText(void *node);
void AppendXml(void *parent, const std::string &xml);

} // namespace HepMargin
