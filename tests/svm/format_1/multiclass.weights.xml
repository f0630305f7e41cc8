<?xml version="1.0"?>
<MethodSetup Method="KernelSVM::KernelSVM">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]" />
    <Info name="ROOT Release" value="6.32/00 [401408]" />
    <Info name="Creator" value="hepmargin" />
    <Info name="AnalysisType" value="Multiclass" />
    <Info name="Labels" value="[&quot;a&quot;, &quot;b&quot;, &quot;c&quot;]" />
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
  <Classes NClass="3">
    <Class Name="a" Index="0" />
    <Class Name="b" Index="1" />
    <Class Name="c" Index="2" />
  </Classes>
  <Transformations NTransformations="0" />
  <MVAPdfs />
  <Weights Format="1" Classes="3">
    <Kernel Expression="rbf" Gamma="0.3333333333333333" GammaList="0.3333333333333333,0.3333333333333333,0.3333333333333333" Order="3" Theta="1" />
    <Preprocessing Missing="-999">
      <Scaling Centre="0.10321839080459716" Factor="0.8980616178150579" Pivot="0" Width="0" Fill="0" Flag="2" />
      <Scaling Centre="-0.02846511627906989" Factor="1.2672804718235262" Pivot="0" Width="0" Fill="0" Flag="2" />
      <Scaling Centre="0.552785151051029" Factor="0.6227556573990125" Pivot="2.94" Width="4.2299999999999995" Fill="0" Flag="0" />
    </Preprocessing>
    <SupportVectors Count="21">
      <Values>-999 -0.62 1.13 -2.33 -0.22 0.02 -0.73 0 0.38 -0.92 -0.46 1.93 -1.01 0 0.62 -0.65 -0.13 10.38 -1.21 -0 7.24 -1.29 0.4 3.63 -0.44 0 184.93 0.13 0 6.82 0.1 -0.54 2.94 1.49 -1.26 92.76 0.7 -1.18 0.14 -0.5 0.33 0.46 0.41 1.04 0.68 1.37 -0.67 2.86 0.9 0.09 0.11 0.54 0.21 2.94 -0.31 0 357.81 1.8 1.32 2.94 1.58 1.32 6.62</Values>
      <NaN Count="5">7 13 25 28 55</NaN>
      <Classes>0 0 0 0 0 0 0 0 0 1 1 1 1 1 2 2 2 2 2 2 2</Classes>
    </SupportVectors>
    <Machine Count="14" Intercept="-0.13720660384569783" Slope="1.16436264967921" Offset="0" Converged="1" Gap="0.0004820808535441756" Steps="64">
      <Support>0 1 2 3 4 5 6 7 8 9 10 11 12 13</Support>
      <Coefficients>-0.8 -0.15286033306066937 -0.8 -0.8 -0.8 -0.8 -0.47670128018699015 -0.8 -0.8 1.6 1.6 1.0761290989836743 0.353432514263985 1.6</Coefficients>
    </Machine>
    <Machine Count="13" Intercept="-0.23747438906658708" Slope="1.7480453204692388" Offset="0" Converged="1" Gap="0.0004865265218541026" Steps="67">
      <Support>0 1 2 3 5 7 8 14 15 17 18 19 20</Support>
      <Coefficients>-0.8 -0.12108498789505402 -0.6750666996489638 -0.26686285672082277 -0.8 -0.5096077724242606 -0.8 0.7311926211655975 0.8888888888888888 0.8888888888888888 0.8888888888888888 0.07987807102253391 0.49488495783430336</Coefficients>
    </Machine>
    <Machine Count="11" Intercept="-0.32861724776303164" Slope="1.9853087762635286" Offset="0" Converged="1" Gap="0.0005279418255668133" Steps="56">
      <Support>9 10 11 12 13 14 15 16 17 18 20</Support>
      <Coefficients>-0.7765669281478028 -0.8415783681468776 -0.7249684072335002 -1.044032391397578 -1.6 0.8888888888888888 0.8888888888888888 0.8888888888888888 0.8888888888888888 0.8888888888888888 0.5427016504813144</Coefficients>
    </Machine>
  </Weights>
</MethodSetup>
