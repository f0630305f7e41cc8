<?xml version="1.0"?>
<MethodSetup Method="CrossValidated::svm">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]"/>
    <Info name="ROOT Release" value="6.38/04 [402948]"/>
    <Info name="Training events" value="10"/>
    <Info name="TrainingTime" value="-1.00000000e+00"/>
    <Info name="AnalysisType" value="Classification"/>
  </GeneralInfo>
  <Options>
    <Option name="V" modified="No">False</Option>
    <Option name="VerbosityLevel" modified="No">Default</Option>
    <Option name="VarTransform" modified="No">None</Option>
    <Option name="H" modified="No">False</Option>
    <Option name="CreateMVAPdfs" modified="No">False</Option>
    <Option name="IgnoreNegWeightsInTraining" modified="No">False</Option>
  </Options>
  <Variables NVar="2">
    <Variable VarIndex="0" Expression="a" Label="a" Title="a" Unit="" Internal="a" Type="F" Min="-2.25000000e+00" Max="2.00000000e+00"/>
    <Variable VarIndex="1" Expression="b" Label="b" Title="b" Unit="" Internal="b" Type="F" Min="-2.50000000e-01" Max="1.75000000e+00"/>
  </Variables>
  <Spectators NSpec="0"/>
  <Classes NClass="2">
    <Class Name="Signal" Index="0"/>
    <Class Name="Background" Index="1"/>
  </Classes>
  <Transformations NTransformations="0"/>
  <MVAPdfs/>
  <Weights FormatVersion="2" Method="KernelSVM">
    <Fold File="ids_svm_fold1.weights.xml"/>
    <Fold File="ids_svm_fold2.weights.xml"/>
    <FoldChoice Version="2" Models="2" Repeats="1" NewEvents="Fold" EventId="id">
      <ById Events="16">
        <Rows>100 1
101 1
102 0
103 0
104 1
105 0
106 0
107 0
108 0
109 1
110 0
111 0
112 0
113 1
114 1
115 0</Rows>
      </ById>
    </FoldChoice>
  </Weights>
</MethodSetup>
