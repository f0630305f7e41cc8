#pragma once

#include "svm/kernel/GramMatrix.h"
#include "svm/solver/Dual.h"
#include "svm/solver/Subproblem.h"

#include <optional>
#include <tuple>

namespace HepMargin::Svm {

/// Solves a DualProblem by working sets within working sets.
///
/// Each level picks the events that violate optimality most, has the level below improve them, and brings its own
/// gradients up to date with their net change. The lowest level is small enough for a kernel matrix, and runs SMO.
/// Events that have settled are thus visited rarely, which is what shrinking does elsewhere, and memory is linear in
/// the events.
class ExactSolver {
public:
   /// The events should be in random order: where slopes tie, the first are taken.
   ExactSolver(const Embedding &embedding, TableView features, DualProblem problem, std::int64_t maxSteps,
               Executor &executor);

   /// Moves to the feasible point near `beta`.
   void Start(std::span<const double> beta);

   /// Changes the bounds of the coefficients. An event with both at 0 takes no part in the fit.
   void SetBounds(std::vector<double> low, std::vector<double> high);

   /// Improves the solution until the gap is about `gap`, with no check of rounding errors.
   void Approach(double gap);

   /// The same for some events, while the others stay as they are.
   void Focus(const Marks &events, double gap);

   /// Improves the solution until the gap, free of rounding errors, is below `tolerance`.
   Status Solve(double tolerance);

   const std::vector<double> &Coefficients() const { return fDual.Beta(); }
   double Intercept() const { return fDual.Intercept(); }
   /// The decision function at every event.
   std::vector<double> Decisions() const;

private:
   struct WorkingSetPlan {
      std::size_t size;
      bool bySmo;     ///< whether it goes straight to SMO, and not to a level below
      bool holdsFree; ///< whether it has room for all the free coefficients
   };

   template <class T>
   struct Workspace {
      GramMatrix<T> gram;
      Subproblem<T> subproblem = {};
   };
   template <class T>
   Workspace<T> &Space();

   WorkingSetPlan Plan(const Dual &level, const Bracket &bracket) const;
   void Descend(Dual &level, double gap);
   void ImproveBelow(Dual &level, const Marks &marks, double gap);
   template <class T>
   void ImproveBySmo(Dual &level, const Marks &marks, double gap);
   void AddChanges(std::span<const int> moved, std::span<const double> before, std::span<const double> after,
                   std::span<const int> events, double *sums);
   void Propagate(Dual &level, std::span<const double> before);
   void Rebalance();
   double RoundingError() const;
   std::vector<double> ExactGradients(std::span<const int> events);
   void CorrectDrift(double tolerance);
   bool Exhausted() const { return fSteps >= fMaxSteps; }

   const Embedding &fEmbedding;
   TableView fFeatures;
   Executor &fExecutor;
   Dual fDual;
   std::vector<double> fNorms; ///< Embedding::Norm of each event
   std::tuple<std::optional<Workspace<float>>, std::optional<Workspace<double>>> fSpaces;
   bool fSingle = true; ///< whether kernel values are in single precision
   bool fHard = false;  ///< whether SMO has needed more than kHardSteps for each coefficient
   double fDrift = 0;   ///< the largest error of a gradient that was seen, over its event's norm
   std::int64_t fSteps = 0;
   std::int64_t fMaxSteps;
};

} // namespace HepMargin::Svm
