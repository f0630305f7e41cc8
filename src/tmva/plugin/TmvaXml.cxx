#include "tmva/plugin/TmvaXml.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Files.h"

#include <TMVA/Tools.h>

namespace HepMargin {

std::string XmlText(void *node)
{
   TString text;
   TMVA::gTools().xmlengine().SaveSingleNode(node, &text, 0);
   return text.Data();
}

void AppendXml(void *parent, const std::string &xml)
{
   TXMLEngine &engine = TMVA::gTools().xmlengine();
   engine.AddChild(parent, engine.ReadSingleNode(xml.c_str()));
}

void CheckWritten(const std::string &weightFile)
{
   try {
      CheckXmlFile(weightFile);
   } catch (const ModelFileError &error) {
      throw OutputError("TMVA could not write a weight file; the disk may be full. ", error.what());
   }
}

} // namespace HepMargin
