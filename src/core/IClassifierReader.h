// The interface of TMVA's standalone classes, under TMVA's own guard, so that classes of both kinds can be used
// together.
#ifndef IClassifierReader__def
#define IClassifierReader__def
class IClassifierReader {
public:
   IClassifierReader() : fStatusIsClean(true) {}
   virtual ~IClassifierReader() {}
   virtual double GetMvaValue(const std::vector<double> &inputValues) const = 0;
   bool IsStatusClean() const { return fStatusIsClean; }

protected:
   bool fStatusIsClean;
};
#endif
