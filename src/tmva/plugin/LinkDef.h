#ifdef __CLING__
#pragma link C++ namespace HepMargin;
#pragma link C++ struct HepMargin::Plugin - ;
#pragma link C++ function HepMargin::CheckWeightFile;
// PyROOT shows an exception's message only if it knows the exception's class.
#pragma link C++ class HepMargin::Error - ;
#pragma link C++ class HepMargin::InputError - ;
#pragma link C++ class HepMargin::OutputError - ;
#pragma link C++ class HepMargin::ModelFileError - ;
#endif
