#ifdef __CLING__
#pragma link C++ namespace HepMargin;
#pragma link C++ struct HepMargin::Plugin - ;
#pragma link C++ class HepMargin::SvmReader - ;
#pragma link C++ class HepMargin::BfbReader - ;
#pragma link C++ struct HepMargin::BfbCall - ;
#pragma link C++ class HepMargin::KerasExport - ;
#pragma link C++ namespace HepMargin::Net;
#pragma link C++ class HepMargin::Net::Classifier - ;
#pragma link C++ function HepMargin::CheckWeightFile;
// PyROOT shows an exception's message only if it knows the exception's class.
#pragma link C++ class HepMargin::Error - ;
#pragma link C++ class HepMargin::InputError - ;
#pragma link C++ class HepMargin::ModelFileError - ;
#pragma link C++ class HepMargin::CrossValidation - ;
#endif
