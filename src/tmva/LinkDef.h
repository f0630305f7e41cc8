#ifdef __CLING__
#pragma link C++ namespace HepMargin;
#pragma link C++ struct HepMargin::Plugin - ;
#endif
