#include "hepmargin/svm/kernel/Kernel.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <cctype>

namespace HepMargin::Svm {

namespace {

using Terms = std::vector<KernelTerm>;

constexpr std::size_t kMaxLength = 500;
constexpr std::size_t kMaxTerms = 32;

/// sum := product ('+' product)*;  product := factor ('*' factor)*;  factor := name | '(' sum ')'
class Parser {
public:
   explicit Parser(const std::string &text) : fText(text) {}

   Terms Whole()
   {
      Terms terms = Sum();
      if (!Take('\0') || fAt <= fText.size())
         Fail("it has text after its end");
      return terms;
   }

private:
   Terms Sum()
   {
      Terms terms = Product();
      while (Take('+')) {
         const Terms more = Product();
         terms.insert(terms.end(), more.begin(), more.end());
         CheckSize(terms.size());
      }
      return terms;
   }

   Terms Product()
   {
      Terms terms = Factor();
      while (Take('*')) {
         const Terms right = Factor();
         CheckSize(terms.size() * right.size());
         Terms product;
         for (const KernelTerm &a : terms)
            for (const KernelTerm &b : right)
               product.push_back(
                  {a.linear + b.linear, a.polynomial + b.polynomial, a.rbf + b.rbf, a.multiGauss + b.multiGauss});
         terms = product;
      }
      return terms;
   }

   Terms Factor()
   {
      if (Take('(')) {
         Terms terms = Sum();
         if (!Take(')'))
            Fail("a bracket is not closed");
         return terms;
      }
      std::string name;
      while (std::isalnum(static_cast<unsigned char>(fText[fAt])))
         name += fText[fAt++];
      const auto is = [&](const char *known) { return EqualIgnoringCase(name, known); };
      const KernelTerm term{is("Linear"), is("Polynomial") || is("Poly"), is("RBF"), is("MultiGauss")};
      if (term.linear + term.polynomial + term.rbf + term.multiGauss == 0)
         Fail(name.empty() ? "a kernel's name is missing" : Text('"', name, "\" is not a kernel"));
      return {term};
   }

   bool Take(char symbol)
   {
      while (std::isspace(static_cast<unsigned char>(fText[fAt])))
         ++fAt;
      return fText[fAt] == symbol && ++fAt;
   }

   void CheckSize(std::size_t terms) const
   {
      if (terms > kMaxTerms)
         Fail(Text("multiplied out, it has more than ", kMaxTerms, " terms"));
   }

   [[noreturn]] void Fail(const std::string &reason) const
   {
      throw InputError("Kernel=", fText, " cannot be used: ", reason,
                       ". Give Linear, RBF, MultiGauss or Polynomial, or join them with + and *.");
   }

   const std::string &fText;
   std::size_t fAt = 0;
};

} // namespace

std::vector<KernelTerm> ParseKernel(const std::string &expression)
{
   if (expression.size() > kMaxLength)
      throw InputError("Kernel has ", expression.size(), " characters, but the limit is ", kMaxLength, ".");
   return Parser(expression).Whole();
}

} // namespace HepMargin::Svm
