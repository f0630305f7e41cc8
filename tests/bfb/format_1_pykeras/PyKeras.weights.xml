<?xml version='1.0' encoding='utf-8'?>
<MethodSetup Method="PyKeras::PyKeras">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]" />
    <Info name="ROOT Release" value="6.32/00 [401408]" />
    <Info name="Creator" value="hepmargin" />
    <Info name="AnalysisType" value="Classification" />
  </GeneralInfo>
  <Options>
    <Option name="FilenameTrainedModel" modified="Yes">/exported/model.keras</Option>
    <Option name="Verbose" modified="Yes">0</Option>
    <Option name="tf.keras" modified="Yes">False</Option>
  </Options>
  <Variables NVar="5">
    <Variable Expression="l1" Label="l1" Title="l1" Internal="l1" VarIndex="0" Unit="" Type="F" Min="-1" Max="1" />
    <Variable Expression="l2" Label="l2" Title="l2" Internal="l2" VarIndex="1" Unit="" Type="F" Min="-1" Max="1" />
    <Variable Expression="l3" Label="l3" Title="l3" Internal="l3" VarIndex="2" Unit="" Type="F" Min="-1" Max="1" />
    <Variable Expression="l4" Label="l4" Title="l4" Internal="l4" VarIndex="3" Unit="" Type="F" Min="-1" Max="1" />
    <Variable Expression="l5" Label="l5" Title="l5" Internal="l5" VarIndex="4" Unit="" Type="F" Min="-1" Max="1" />
  </Variables>
  <Classes NClass="2">
    <Class Name="Signal" Index="0" />
    <Class Name="Background" Index="1" />
  </Classes>
  <Transformations NTransformations="0" />
  <MVAPdfs />
  <Weights Exported="1" Model="model.keras" MD5="706bd88d204dace13deb89ff413333c2" Backend="jax" Uncertainty="spread" />
</MethodSetup>