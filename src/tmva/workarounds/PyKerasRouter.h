#pragma once

namespace HepMargin {

/// Lets TMVA's name "PyKeras" book the models of export_pykeras too. Any other booking goes on to ROOT's own creator,
/// and so gives ROOT's own method. On a ROOT without PyKeras, every booking gets an error that points to BFB.
///
/// This cannot wait for the first booking, since TMVA calls nobody for a name that it does not know. Nor can the name
/// be claimed before libPyMVA is loaded, since that library ends the process if it finds its name taken.
void InstallPyKerasRouter();

[[noreturn]] void RefuseMissingPyKeras();

/// PyKeras assumes that its thread holds Python's lock, as it does if it started Python itself. After TPython it does
/// not, and would crash.
void HoldPythonsLock();

} // namespace HepMargin
