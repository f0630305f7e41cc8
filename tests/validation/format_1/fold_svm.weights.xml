<?xml version="1.0"?>
<MethodSetup Method="CrossValidated::svm">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]"/>
    <Info name="ROOT Release" value="6.38/04 [402948]"/>
    <Info name="Training events" value="9"/>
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
    <Variable VarIndex="0" Expression="a" Label="a" Title="a" Unit="" Internal="a" Type="F" Min="-2.25000000e+00" Max="1.50000000e+00"/>
    <Variable VarIndex="1" Expression="b" Label="b" Title="b" Unit="" Internal="b" Type="F" Min="-2.50000000e-01" Max="1.75000000e+00"/>
  </Variables>
  <Spectators NSpec="0"/>
  <Classes NClass="2">
    <Class Name="Signal" Index="0"/>
    <Class Name="Background" Index="1"/>
  </Classes>
  <Transformations NTransformations="0"/>
  <MVAPdfs/>
  <Weights FormatVersion="1" Method="KernelSVM" NewEvents="Fold">
    <Fold File="fold_svm_fold1.weights.xml"/>
    <Fold File="fold_svm_fold2.weights.xml"/>
    <Fold File="fold_svm_fold3.weights.xml"/>
    <Fold File="fold_svm_fold4.weights.xml"/>
    <SeenEvents Events="16" ModelsPerEvent="2" HasIds="0">
      <Factors>1.9041109932311269 1.9041109932311269 1.8338217204224581 -1.8338217204224581 </Factors>
      <Rows>
-4.74270516487565 -3.8257943046644214 0 1 2
-3.7203603954514177 0.86419390560472742 0 0 3
-1.4105109267211779 -0.49360006650994892 0 0 2
-0.95205549661556343 -0.95205549661556343 0 1 3
-0.49360006650994892 -1.4105109267211779 0 0 2
-0.49360006650994892 -1.4105109267211779 0 0 2
-0.45845543010561451 0.45845543010561451 0 0 2
0.017572318202167203 0.93448317841339623 0 1 3
0.44088311190344731 -1.3929386085190107 0 0 2
1.8162494022202909 -2.7683048988358543 0 1 2
1.8338217204224581 -1.8338217204224581 0 0 3
1.8513940386246253 -0.89933854200906183 0 1 3
1.9041109932311269 1.9041109932311269 0 0 3
4.2315327801635334 1.4808001995298468 0 1 2
5.5893267522782102 -0.82904926920039301 0 1 2
7.0174099972015558 0.59903397572295214 0 0 3</Rows>
    </SeenEvents>
  </Weights>
</MethodSetup>
