<?xml version="1.0"?>
<MethodSetup Method="KernelSVM::KernelSVM">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]" />
    <Info name="ROOT Release" value="6.32/00 [401408]" />
    <Info name="Creator" value="hepmargin" />
    <Info name="AnalysisType" value="Classification" />
    <Info name="Labels" value="[false, true]" />
  </GeneralInfo>
  <Options>
    <Option name="Kernel" modified="Yes">rbf*poly+multigauss</Option>
    <Option name="KernelList" modified="No">None</Option>
    <Option name="Gamma" modified="No">None</Option>
    <Option name="GammaList" modified="Yes">0.1,0.2,0.3</Option>
    <Option name="Order" modified="Yes">2</Option>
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
  <Variables NVar="3">
    <Variable VarIndex="0" Expression="x0" Label="x0" Title="x0" Unit="" Internal="x0" Type="F" Min="0" Max="0" />
    <Variable VarIndex="1" Expression="x1" Label="x1" Title="x1" Unit="" Internal="x1" Type="F" Min="0" Max="0" />
    <Variable VarIndex="2" Expression="x2" Label="x2" Title="x2" Unit="" Internal="x2" Type="F" Min="0" Max="0" />
  </Variables>
  <Spectators NSpec="0" />
  <Classes NClass="2">
    <Class Name="Signal" Index="0" />
    <Class Name="Background" Index="1" />
  </Classes>
  <Transformations NTransformations="0" />
  <MVAPdfs />
  <Weights Format="1" Classes="2">
    <Kernel Expression="rbf*poly+multigauss" Gamma="0.3333333333333333" GammaList="0.1,0.2,0.3" Order="2" Theta="1" />
    <Preprocessing Missing="-999">
      <Scaling Centre="-0.15909774436090185" Factor="0.8390598759451542" Pivot="0" Width="0" Fill="0" Flag="2" />
      <Scaling Centre="0.046697247706421585" Factor="1.403649820457498" Pivot="0" Width="0" Fill="0" Flag="2" />
      <Scaling Centre="0.5502923831112334" Factor="0.6280370759028823" Pivot="2.86" Width="4.08" Fill="0" Flag="0" />
    </Preprocessing>
    <SupportVectors Count="12">
      <Values>-999 -0.62 1.13 -0.73 0 0.38 -0.92 -0.46 1.93 -0.65 -0.13 10.38 -1.29 0.4 3.63 -0.44 0 184.93 0.13 0 6.82 0.1 -0.54 2.94 1.49 -1.26 92.76 -0.31 0 357.81 -0.5 0.33 0.46 1.58 1.32 6.62</Values>
      <NaN Count="4">4 16 19 28</NaN>
      <Classes>0 0 0 0 0 0 1 1 1 1 1 1</Classes>
    </SupportVectors>
    <Machine Count="12" Intercept="0.12998892432293965" Slope="1.1014711524336502" Offset="0" Converged="1" Gap="0.0002301800122950226" Steps="157">
      <Support>0 1 2 3 4 5 6 7 8 9 10 11</Support>
      <Coefficients>-0.03379975090940136 -0.07242502163700172 -0.4270294771597659 -0.30980888380943705 -0.3434141686696786 -0.11855804538808662 0.08470073652906797 0.48968611601150375 0.007449802549196631 0.09652485428748939 0.6095911992034995 0.017082638992614085</Coefficients>
    </Machine>
  </Weights>
</MethodSetup>
