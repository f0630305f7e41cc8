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
      SkipBlanks();
      if (fAt < fText.size())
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
      const std::string name = Word();
      if (EqualIgnoringCase(name, "Linear"))
         return {KernelTerm{.linear = 1}};
      if (IsAnyOfIgnoringCase(name, {"Polynomial", "Poly"}))
         return {KernelTerm{.polynomial = 1}};
      if (EqualIgnoringCase(name, "RBF"))
         return {KernelTerm{.rbf = 1}};
      if (EqualIgnoringCase(name, "MultiGauss"))
         return {KernelTerm{.multiGauss = 1}};
      Fail(name.empty() ? "a kernel's name is missing" : Text('"', name, "\" is not a kernel"));
   }

   /// The next character; 0 at the end.
   unsigned char Peek() const { return fText[fAt]; }

   void SkipBlanks()
   {
      while (std::isspace(Peek()))
         ++fAt;
   }

   std::string Word()
   {
      const std::size_t begin = fAt;
      while (std::isalnum(Peek()))
         ++fAt;
      return fText.substr(begin, fAt - begin);
   }

   /// Passes over any blanks, and then over the symbol if that comes next.
   bool Take(char symbol)
   {
      SkipBlanks();
      if (Peek() != symbol)
         return false;
      ++fAt;
      return true;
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
