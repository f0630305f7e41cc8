#pragma once

#include "svm/kernel/GramMatrix.h"
#include "svm/solver/Cholesky.h"
#include "svm/solver/Dual.h"

namespace HepMargin::Svm {

/// Solves the primal problem among the functions f = Σ c K(landmark, ·) + intercept, in time linear in the events:
///
///    minimise  ½ |f − anchor|² + Σ loss(target − f(event)).
///
/// The norm is the kernel's, and the anchor is 0 unless one is given. The loss is the hinge or the ε-insensitive one,
/// with its corners rounded, so that Newton's method applies. After UseLogisticLoss it is cost × ln(1 + exp(−target
/// f)).
class BudgetSolver {
public:
   /// More landmarks are not used, whatever the budget: an iteration costs their number cubed.
   static constexpr std::size_t kMaxLandmarks = 2048;

   /// `anchor` holds that function, without any intercept, at each event.
   BudgetSolver(const Embedding &embedding, TableView features, DualProblem problem, std::size_t budget,
                std::uint64_t seed, Executor &executor, std::span<const double> anchor = {});

   /// For classification, before solving. The decisions are then log-odds.
   void UseLogisticLoss() { fLogistic = true; }

   // As in ExactSolver. Here the gap is the root mean square of the last step's change to the decisions.
   void SetBounds(std::vector<double> low, std::vector<double> high);
   void Approach(double gap) { Solve(gap); }
   Status Solve(double tolerance);
   double Intercept() const { return fIntercept; }
   const std::vector<double> &Decisions() const { return fDecisions; }

   /// A coefficient for each event; 0 for all but the landmarks.
   std::vector<double> Coefficients() const;

private:
   double Beta(int i, double decision) const;
   double Curvature(int i) const;
   bool NarrowCorners();
   void UpdateBetas();
   Table Hessian();
   Cholesky FactorWithRidge(Table hessian);
   double LineSearch(std::span<const double> direction, std::span<const double> normGradient,
                     const std::vector<double> &changes) const;
   double RootMeanSquare(const std::vector<double> &changes) const;
   double Step();

   Executor &fExecutor;
   DualProblem fProblem;
   GramMatrix<double> fGram;
   std::vector<int> fAll; ///< 0, 1, ... for each event
   std::vector<int> fLandmarks;
   Table fLandmarkGram;                        ///< the Gram matrix of the landmarks
   std::vector<double> fAnchor, fCoefficients; ///< at each landmark
   std::vector<double> fDecisions;             ///< at each event
   double fIntercept = 0;
   bool fRegression;
   bool fLogistic = false;
   double fCorner = 0; ///< the width over which the loss's corners are rounded
   double fLeastCorner = 0;
   std::vector<double> fBetas;    ///< −∂loss/∂f at each event, which is the dual's β
   std::vector<double> fBetaSums; ///< Σ β K at each landmark
   std::int64_t fSteps = 0;
};

} // namespace HepMargin::Svm
