#include "hepmargin/svm/sample/Sample.h"
#include "svm/files/XmlElements.h"

namespace HepMargin::Svm::Xml {

namespace {

/// TMVA holds the kernel's parameters in single precision, and a width of 1 for each variable that GammaList omits.
void ReadKernelOptions(Node weights, std::size_t variables, Options &options)
{
   options.Set("Gamma", FormatNumber(static_cast<float>(Number(weights, "fGamma"))));
   options.Set("Theta", FormatNumber(static_cast<float>(Number(weights, "fTheta"))));
   options.Set("Order", Attribute(weights, "fOrder"));
   options.Set("GammaList", Attribute(weights, "fGammaList"));
   options.gammaList.resize(variables, 1);
}

} // namespace

ModelData ReadStockWeights(Node weights, std::vector<std::string> variables, Options &options, bool regression)
{
   const std::size_t columns = variables.size();
   ReadKernelOptions(weights, columns, options);
   options.scale = false;
   options.missing.reset();
   options.tune.clear();

   ModelData model;
   model.classes = regression ? 0 : 2;
   model.kernel = options.MakeKernel(variables);
   model.variables = std::move(variables);
   model.preprocessing = {std::vector<Scaling>(columns), std::nullopt};

   // A row is [index, flag, α, α′, variables...], with flag −1 for signal. TMVA's response is
   // 1 / (1 + exp(Σ α flag K − b)) in classification, and Σ (α − α′) K + b in regression.
   Machine &machine = model.machines.emplace_back();
   machine.intercept = Number(weights, "fBparm");
   std::vector<double> values;
   for (const Node node : weights.children("SupportVector")) {
      constexpr std::size_t kLeading = 4;
      const std::vector<double> row = Numbers(node, kLeading + columns);
      const double flag = row[1], alpha = row[2], alphaPrime = row[3];
      const bool signal = !regression && flag < 0;
      machine.support.push_back(machine.support.size());
      machine.coefficients.push_back(regression ? alpha - alphaPrime : -flag * alpha);
      model.supportClasses.push_back(signal ? 1 : 0);
      Append(values, std::span(row).subspan(kLeading));
   }
   if (Whole(weights, "NSupVec", 0, kMaxEvents) != std::ssize(machine.support))
      Damaged("it holds ", machine.support.size(), " support vectors, but NSupVec is ", Attribute(weights, "NSupVec"));
   model.supportVectors = Table({values.data(), machine.support.size(), columns});
   return model;
}

} // namespace HepMargin::Svm::Xml
