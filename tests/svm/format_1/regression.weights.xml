<?xml version="1.0"?>
<MethodSetup Method="KernelSVM::KernelSVM">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]" />
    <Info name="ROOT Release" value="6.32/00 [401408]" />
    <Info name="Creator" value="hepmargin" />
    <Info name="AnalysisType" value="Regression" />
  </GeneralInfo>
  <Options>
    <Option name="Kernel" modified="Yes">rbf</Option>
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
  <Variables NVar="3">
    <Variable VarIndex="0" Expression="x0" Label="x0" Title="x0" Unit="" Internal="x0" Type="F" Min="0" Max="0" />
    <Variable VarIndex="1" Expression="x1" Label="x1" Title="x1" Unit="" Internal="x1" Type="F" Min="0" Max="0" />
    <Variable VarIndex="2" Expression="x2" Label="x2" Title="x2" Unit="" Internal="x2" Type="F" Min="0" Max="0" />
  </Variables>
  <Spectators NSpec="0" />
  <Classes NClass="1">
    <Class Name="Regression" Index="0" />
  </Classes>
  <Targets NTrgt="2">
    <Target TargetIndex="0" Expression="y0" Label="y0" Title="y0" Unit="" Internal="y0" Type="F" Min="0" Max="0" />
    <Target TargetIndex="1" Expression="y1" Label="y1" Title="y1" Unit="" Internal="y1" Type="F" Min="0" Max="0" />
  </Targets>
  <Transformations NTransformations="0" />
  <MVAPdfs />
  <Weights Format="1" Classes="0">
    <Kernel Expression="rbf" Gamma="0.3333333333333333" GammaList="0.3333333333333333,0.3333333333333333,0.3333333333333333" Order="3" Theta="1" />
    <Preprocessing Missing="-999">
      <Scaling Centre="0.003478260869565375" Factor="0.8492398835834137" Pivot="0" Width="0" Fill="0" Flag="2" />
      <Scaling Centre="0.0742105263157895" Factor="1.3339223763655337" Pivot="0" Width="0" Fill="0" Flag="2" />
      <Scaling Centre="0.5486657428578188" Factor="0.6213956395531486" Pivot="2.86" Width="4.08" Fill="0" Flag="0" />
    </Preprocessing>
    <SupportVectors Count="24">
      <Values>0.13 0 6.82 0.1 -0.54 2.94 1.3 0.95 0.12 -999 -0.62 1.13 -2.33 -0.22 0.02 -0.73 0 0.38 0.41 1.04 0.68 1.37 -0.67 2.86 0.9 0.09 0.11 -0.92 -0.46 1.93 -1.01 0 0.62 0.54 0.21 2.94 -0.65 -0.13 10.38 1.49 -1.26 92.76 1.35 0.78 2.18 -0.31 0 357.81 1.8 1.32 2.94 -1.21 -0 7.24 -1.29 0.4 3.63 0.7 -1.18 0.14 -0.44 0 184.93 -0.5 0.33 0.46 1.58 1.32 6.62 -2.2 0.05 7.69</Values>
      <NaN Count="5">1 16 31 46 61</NaN>
      <Classes>0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0</Classes>
    </SupportVectors>
    <Machine Count="24" Intercept="0.8238586514549892" Slope="1" Offset="0" Converged="1" Gap="0.000616706423461455" Steps="61">
      <Support>0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23</Support>
      <Coefficients>0.8887803753208976 0.46065598271788966 -0.6975731183193274 -0.8846173217268419 -0.06238022718509314 -0.8887803753208976 0.8887803753208976 0.8887803753208976 0.40546387914902426 -0.8887803753208976 -0.34742775647197477 0.8887803753208976 -0.8887803753208976 0.09474305573424949 -0.8887803753208976 0.8887803753208976 0.8887803753208976 0.26076410160182834 -0.8887803753208976 -0.5271545877226511 -0.8887803753208976 0.6011048471899353 0.5334878034964703 0.16293334153649103</Coefficients>
    </Machine>
    <Machine Count="21" Intercept="42.29282727710886" Slope="1" Offset="0" Converged="1" Gap="0.0006188254720302933" Steps="104">
      <Support>0 1 3 4 5 6 7 8 10 11 12 13 15 16 17 18 19 20 21 22 23</Support>
      <Coefficients>-38.67193316943113 37.35905173356571 -32.17819042536505 -32.621410265714196 6.632747740578039 -16.784228872320167 -19.89322558139678 -31.609731334227654 -20.380410921426712 55.95129384238091 -79.52031333665457 53.202798163501036 79.52031333665457 -24.171226751398482 69.19201278959854 -4.761698476937555 -34.28880915522377 75.0458171542194 -20.855122162714213 -1.675052008779407 -19.492682298908534</Coefficients>
    </Machine>
  </Weights>
</MethodSetup>
