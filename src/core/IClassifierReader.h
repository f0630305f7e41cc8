// The interface of TMVA's standalone classes. The guard is TMVA's too, so that one program can use both kinds.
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
