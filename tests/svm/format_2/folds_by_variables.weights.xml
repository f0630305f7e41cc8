<?xml version="1.0"?>
<MethodSetup Method="KernelSVM::svm_fold1">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]" />
    <Info name="ROOT Release" value="6.38/04 [402948]" />
    <Info name="Training events" value="7" />
    <Info name="TrainingTime" value="2.18868256e-04" />
    <Info name="AnalysisType" value="Classification" />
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
    <Variable VarIndex="0" Expression="a" Label="a" Title="a" Unit="" Internal="a" Type="F" Min="-2.25000000e+00" Max="1.50000000e+00" />
    <Variable VarIndex="1" Expression="b" Label="b" Title="b" Unit="" Internal="b" Type="F" Min="-2.50000000e-01" Max="1.75000000e+00" />
  </Variables>
  <Spectators NSpec="0" />
  <Classes NClass="2">
    <Class Name="Signal" Index="0" />
    <Class Name="Background" Index="1" />
  </Classes>
  <Transformations NTransformations="0" />
  <MVAPdfs />
  <Weights Format="2" Folds="2">
    <MethodSetup Method="KernelSVM::svm_fold1">
      <GeneralInfo>
        <Info name="TMVA Release" value="4.2.1 [262657]" />
        <Info name="ROOT Release" value="6.38/04 [402948]" />
        <Info name="Training events" value="7" />
        <Info name="TrainingTime" value="2.18868256e-04" />
        <Info name="AnalysisType" value="Classification" />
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
        <Variable VarIndex="0" Expression="a" Label="a" Title="a" Unit="" Internal="a" Type="F" Min="-2.25000000e+00" Max="1.50000000e+00" />
        <Variable VarIndex="1" Expression="b" Label="b" Title="b" Unit="" Internal="b" Type="F" Min="-2.50000000e-01" Max="1.75000000e+00" />
      </Variables>
      <Spectators NSpec="0" />
      <Classes NClass="2">
        <Class Name="Signal" Index="0" />
        <Class Name="Background" Index="1" />
      </Classes>
      <Transformations NTransformations="0" />
      <MVAPdfs />
      <Weights Format="2" Classes="2">
        <Kernel Expression="RBF" Gamma="0.5" GammaList="0.5,0.5" Order="3" Theta="1" />
        <Preprocessing Missing="-999">
          <Scaling Centre="-0.062499999999999556" Factor="0.8523993627429229" Pivot="0" Width="0" Fill="0" Flag="0" Lowest="-2.25" Highest="1.5" />
          <Scaling Centre="0.5312500000000002" Factor="1.383480643734774" Pivot="0" Width="0" Fill="0" Flag="0" Lowest="-0.25" Highest="1.75" />
        </Preprocessing>
        <SupportVectors Count="7">
          <Values>-0.25 1.25 -2.25 -0.25 0.25 -0.25 1.25 1.75 0.25 0.75 1.5 0.75 -0.5 0</Values>
          <NaN Count="0"></NaN>
          <Classes>0 0 0 1 1 1 1</Classes>
        </SupportVectors>
        <Machine Count="7" Intercept="-0.12470683758147061" Slope="0.02310486238546205" Offset="0" Converged="1" Gap="4.6100467443466187e-08" Steps="22">
          <Support>0 1 2 3 4 5 6</Support>
          <Coefficients>-1.1666666666666665 -1.0307139297011882 -1.1666666666666665 0.875 0.875 0.7390472630345212 0.875</Coefficients>
        </Machine>
      </Weights>
    </MethodSetup>
    <MethodSetup Method="KernelSVM::svm_fold2">
      <GeneralInfo>
        <Info name="TMVA Release" value="4.2.1 [262657]" />
        <Info name="ROOT Release" value="6.38/04 [402948]" />
        <Info name="Training events" value="9" />
        <Info name="TrainingTime" value="1.17063522e-04" />
        <Info name="AnalysisType" value="Classification" />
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
        <Variable VarIndex="0" Expression="a" Label="a" Title="a" Unit="" Internal="a" Type="F" Min="-7.50000000e-01" Max="2.00000000e+00" />
        <Variable VarIndex="1" Expression="b" Label="b" Title="b" Unit="" Internal="b" Type="F" Min="-1.25000000e+00" Max="1.75000000e+00" />
      </Variables>
      <Spectators NSpec="0" />
      <Classes NClass="2">
        <Class Name="Signal" Index="0" />
        <Class Name="Background" Index="1" />
      </Classes>
      <Transformations NTransformations="0" />
      <MVAPdfs />
      <Weights Format="2" Classes="2">
        <Kernel Expression="RBF" Gamma="0.5" GammaList="0.5,0.5" Order="3" Theta="1" />
        <Preprocessing Missing="-999">
          <Scaling Centre="0.09375000000000022" Factor="1.1701923318873342" Pivot="0" Width="0" Fill="0" Flag="0" Lowest="-0.75" Highest="2" />
          <Scaling Centre="0.2749999999999999" Factor="1.2439408271422459" Pivot="0" Width="0" Fill="0" Flag="0" Lowest="-1.25" Highest="1.75" />
        </Preprocessing>
        <SupportVectors Count="9">
          <Values>-0.75 -1.25 -0.5 -0.25 -0.5 0.25 -0.5 0.25 1 0 0 1 2 1.75 -0.25 0.5 0 -0.25</Values>
          <NaN Count="0"></NaN>
          <Classes>0 0 0 0 0 1 1 1 1</Classes>
        </SupportVectors>
        <Machine Count="9" Intercept="0.018891875221015653" Slope="0.02443705377569554" Offset="0" Converged="1" Gap="1.5061232261359692e-09" Steps="30">
          <Support>0 1 2 3 4 5 6 7 8</Support>
          <Coefficients>-0.7426437256953206 -0.9 -0.9 -0.9 -0.9 1.125 0.9676437256953204 1.125 1.125</Coefficients>
        </Machine>
      </Weights>
    </MethodSetup>
    <FoldChoice Version="2" Models="2" Repeats="1" NewEvents="Fold">
      <ByVariables Events="15">
        <Factors>1.9041109932311269 1.9041109932311269 1.833821720422458 -1.833821720422458</Factors>
        <Rows>
-4.74270516487565 -3.8257943046644214 1
-3.7203603954514177 0.8641939056047274 0
-1.410510926721178 -0.4936000665099489 0
-0.9520554966155634 -0.9520554966155634 1
-0.4936000665099489 -1.410510926721178 0
-0.4584554301056145 0.4584554301056145 0
0.017572318202167203 0.9344831784133962 1
0.4408831119034473 -1.3929386085190107 0
1.8162494022202909 -2.7683048988358543 1
1.833821720422458 -1.833821720422458 0
1.8513940386246253 -0.8993385420090618 1
1.9041109932311269 1.9041109932311269 0
4.231532780163533 1.4808001995298468 1
5.58932675227821 -0.829049269200393 1
7.017409997201556 0.5990339757229521 0</Rows>
      </ByVariables>
    </FoldChoice>
  </Weights>
</MethodSetup>
