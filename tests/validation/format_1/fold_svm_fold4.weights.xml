<?xml version="1.0"?>
<MethodSetup Method="KernelSVM::svm_fold4">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]"/>
    <Info name="ROOT Release" value="6.38/04 [402948]"/>
    <Info name="Training events" value="9"/>
    <Info name="TrainingTime" value="1.18017197e-04"/>
    <Info name="AnalysisType" value="Classification"/>
  </GeneralInfo>
  <Options>
    <Option name="V" modified="No">False</Option>
    <Option name="VerbosityLevel" modified="No">Default</Option>
    <Option name="VarTransform" modified="No">None</Option>
    <Option name="H" modified="No">False</Option>
    <Option name="CreateMVAPdfs" modified="No">False</Option>
    <Option name="IgnoreNegWeightsInTraining" modified="No">False</Option>
    <Option name="Kernel" modified="No">RBF</Option>
    <Option name="KernelList" modified="No">None</Option>
    <Option name="Gamma" modified="No">None</Option>
    <Option name="GammaList" modified="No">None</Option>
    <Option name="Order" modified="No">3</Option>
    <Option name="Theta" modified="No">1</Option>
    <Option name="C" modified="No">1</Option>
    <Option name="Epsilon" modified="No">None</Option>
    <Option name="Scale" modified="No">True</Option>
    <Option name="Balance" modified="No">True</Option>
    <Option name="Missing" modified="No">-999</Option>
    <Option name="NegWeights" modified="No">Cancel</Option>
    <Option name="Tol" modified="No">0.001</Option>
    <Option name="MaxIter" modified="No">None</Option>
    <Option name="Redact" modified="No">False</Option>
    <Option name="MaxSupportVectors" modified="No">None</Option>
    <Option name="Tune" modified="No">None</Option>
    <Option name="Tuner" modified="No">Minuit</Option>
    <Option name="TuneFolds" modified="No">5</Option>
    <Option name="FigureOfMerit" modified="No">AUC</Option>
    <Option name="Loss" modified="No">hinge</Option>
    <Option name="Threads" modified="No">0</Option>
    <Option name="Seed" modified="No">0</Option>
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
  <Weights Format="1" Classes="2">
    <Kernel Expression="RBF" Gamma="0.5" GammaList="0.5,0.5" Order="3" Theta="1"/>
    <Preprocessing Missing="-999">
      <Scaling Centre="-0.08749999999999991" Factor="0.9693587767771096" Pivot="0" Width="0" Fill="0" Flag="0"/>
      <Scaling Centre="0.46875" Factor="1.4846031427979944" Pivot="0" Width="0" Fill="0" Flag="0"/>
    </Preprocessing>
    <SupportVectors Count="9">
      <Values>-2.25 -0.25 -0.5 -0.25 -0.5 0.25 -0.5 0.25 -0.25 1.25 1.25 1.75 1.5 0.75 -0.25 0.5 0 -0.25</Values>
      <NaN Count="0"/>
      <Classes>0 0 0 0 0 1 1 1 1</Classes>
    </SupportVectors>
    <Machine Count="9" Intercept="-0.09855606520432048" Slope="0.030578714502817673" Offset="0" Converged="1" Gap="0.000504836963955313" Steps="39">
      <Support>0 1 2 3 4 5 6 7 8</Support>
      <Coefficients>-0.5643395257406367 -0.9 -0.8590316618474338 -0.8590316618474338 -0.9 1.0413346146564797 0.7910682347790245 1.125 1.125</Coefficients>
    </Machine>
  </Weights>
</MethodSetup>
