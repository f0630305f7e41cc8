<?xml version="1.0"?>
<MethodSetup Method="KernelSVM::svm_fold1">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]"/>
    <Info name="ROOT Release" value="6.38/04 [402948]"/>
    <Info name="Training events" value="6"/>
    <Info name="TrainingTime" value="4.12940979e-04"/>
    <Info name="AnalysisType" value="Classification"/>
  </GeneralInfo>
  <Options>
    <Option name="V" modified="No">False</Option>
    <Option name="VerbosityLevel" modified="No">Default</Option>
    <Option name="VarTransform" modified="Yes">N</Option>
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
    <Option name="AllowOutside" modified="No">False</Option>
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
    <Variable VarIndex="0" Expression="a" Label="a" Title="a" Unit="" Internal="a" Type="F" Min="-7.50000000e-01" Max="1.50000000e+00"/>
    <Variable VarIndex="1" Expression="b" Label="b" Title="b" Unit="" Internal="b" Type="F" Min="-1.25000000e+00" Max="1.75000000e+00"/>
  </Variables>
  <Spectators NSpec="0"/>
  <Classes NClass="2">
    <Class Name="Signal" Index="0"/>
    <Class Name="Background" Index="1"/>
  </Classes>
  <Transformations NTransformations="1">
    <Transform Name="Normalize" UseOffsetOrNot="UseOffset">
      <Selection>
        <Input NInputs="2">
          <Input Type="Variable" Label="a" Expression="a"/>
          <Input Type="Variable" Label="b" Expression="b"/>
        </Input>
        <Output NOutputs="2">
          <Output Type="Variable" Label="a" Expression="a"/>
          <Output Type="Variable" Label="b" Expression="b"/>
        </Output>
      </Selection>
      <Class ClassIndex="0">
        <Ranges>
          <Range Index="0" Min="0.0000000000000000e+00" Max="1.5000000000000000e+00"/>
          <Range Index="1" Min="-2.5000000000000000e-01" Max="1.7500000000000000e+00"/>
        </Ranges>
      </Class>
      <Class ClassIndex="1">
        <Ranges>
          <Range Index="0" Min="-7.5000000000000000e-01" Max="2.5000000000000000e-01"/>
          <Range Index="1" Min="-1.2500000000000000e+00" Max="2.5000000000000000e-01"/>
        </Ranges>
      </Class>
      <Class ClassIndex="2">
        <Ranges>
          <Range Index="0" Min="-7.5000000000000000e-01" Max="1.5000000000000000e+00"/>
          <Range Index="1" Min="-1.2500000000000000e+00" Max="1.7500000000000000e+00"/>
        </Ranges>
      </Class>
    </Transform>
  </Transformations>
  <MVAPdfs/>
  <Weights Format="2" Classes="2">
    <Kernel Expression="RBF" Gamma="0.5" GammaList="0.5,0.5" Order="3" Theta="1"/>
    <Preprocessing Missing="-999">
      <Scaling Centre="-0.07407406965891516" Factor="1.348315651272267" Pivot="0" Width="0" Fill="0" Flag="0" Lowest="-1" Highest="1"/>
      <Scaling Centre="-0.055555542310078976" Factor="1.6099689407290758" Pivot="0" Width="0" Fill="0" Flag="0" Lowest="-1" Highest="1"/>
    </Preprocessing>
    <SupportVectors Count="6">
      <Values>-1 -1 -0.7777777910232544 0 -0.1111111044883728 -0.3333333134651184 -0.3333333134651184 -0.3333333134651184 1 0.3333333730697632 0.7777777910232544 1</Values>
      <NaN Count="0"/>
      <Classes>0 0 0 1 1 1</Classes>
    </SupportVectors>
    <Machine Count="6" Intercept="-0.14902962535779807" Slope="0.022396343146798194" Offset="0" Converged="1" Gap="7.44690332794562e-05" Steps="24">
      <Support>0 1 2 3 4 5</Support>
      <Coefficients>-0.7268526412806428 -0.8711255566960333 -1 1 0.8779443964895155 0.7200338014871605</Coefficients>
    </Machine>
  </Weights>
</MethodSetup>
