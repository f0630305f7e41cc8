<?xml version="1.0"?>
<MethodSetup Method="KernelSVM::svm">
  <GeneralInfo>
    <Info name="TMVA Release" value="4.2.1 [262657]"/>
    <Info name="ROOT Release" value="6.38/04 [402948]"/>
    <Info name="Training events" value="24"/>
    <Info name="TrainingTime" value="7.35044479e-04"/>
    <Info name="AnalysisType" value="Classification"/>
  </GeneralInfo>
  <Options>
    <Option name="V" modified="No">False</Option>
    <Option name="VerbosityLevel" modified="No">Default</Option>
    <Option name="VarTransform" modified="Yes">G,D,P,N</Option>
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
    <Option name="Missing" modified="Yes">None</Option>
    <Option name="NegWeights" modified="No">Cancel</Option>
    <Option name="Tol" modified="No">0.001</Option>
    <Option name="MaxIter" modified="No">None</Option>
    <Option name="Redact" modified="No">False</Option>
    <Option name="MaxSupportVectors" modified="Yes">5</Option>
    <Option name="Tune" modified="No">None</Option>
    <Option name="Tuner" modified="No">Minuit</Option>
    <Option name="TuneFolds" modified="No">5</Option>
    <Option name="FigureOfMerit" modified="No">AUC</Option>
    <Option name="Loss" modified="No">hinge</Option>
    <Option name="Threads" modified="No">0</Option>
    <Option name="Seed" modified="No">0</Option>
  </Options>
  <Variables NVar="3">
    <Variable VarIndex="0" Expression="x0" Label="x0" Title="x0" Unit="" Internal="x0" Type="F" Min="-2.32999992e+00" Max="2.49000001e+00"/>
    <Variable VarIndex="1" Expression="x1" Label="x1" Title="x1" Unit="" Internal="x1" Type="F" Min="-1.16999996e+00" Max="2.46000004e+00"/>
    <Variable VarIndex="2" Expression="x2" Label="x2" Title="x2" Unit="" Internal="x2" Type="F" Min="-1.25000000e+00" Max="2.96000004e+00"/>
  </Variables>
  <Spectators NSpec="0"/>
  <Classes NClass="2">
    <Class Name="Signal" Index="0"/>
    <Class Name="Background" Index="1"/>
  </Classes>
  <Transformations NTransformations="4">
    <Transform Name="Gauss" FlatOrGauss="Gauss">
      <Selection>
        <Input NInputs="3">
          <Input Type="Variable" Label="x0" Expression="x0"/>
          <Input Type="Variable" Label="x1" Expression="x1"/>
          <Input Type="Variable" Label="x2" Expression="x2"/>
        </Input>
        <Output NOutputs="3">
          <Output Type="Variable" Label="x0" Expression="x0"/>
          <Output Type="Variable" Label="x1" Expression="x1"/>
          <Output Type="Variable" Label="x2" Expression="x2"/>
        </Output>
      </Selection>
      <Variable VarIndex="0">
        <CumulativePDF_cls0>
          <PDF Name="GaussTransform var0 cls0" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var0_cls0_original" NBins="3" XMin="-1.2001000642776489e+00" XMax="2.4900000095367432e+00" HasEquidistantBins="0">
              3.33333343e-01 6.66666687e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="3">
              -1.20010006e+00 -1.20000005e+00 1.70000005e+00 2.49000001e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls0>
        <CumulativePDF_cls1>
          <PDF Name="GaussTransform var0 cls1" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var0_cls1_original" NBins="3" XMin="-2.3300998210906982e+00" XMax="1.7999999523162842e+00" HasEquidistantBins="0">
              3.33333343e-01 6.66666687e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="3">
              -2.33009982e+00 -2.32999992e+00 1.35000002e+00 1.79999995e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls1>
        <CumulativePDF_cls2>
          <PDF Name="GaussTransform var0 cls2" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var0_cls2_original" NBins="4" XMin="-2.3300998210906982e+00" XMax="2.4900000095367432e+00" HasEquidistantBins="0">
              2.50000000e-01 5.00000000e-01 7.50000000e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="4">
              -2.33009982e+00 -2.32999992e+00 1.29999995e-01 1.58000004e+00 2.49000001e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls2>
      </Variable>
      <Variable VarIndex="1">
        <CumulativePDF_cls0>
          <PDF Name="GaussTransform var1 cls0" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var1_cls0_original" NBins="3" XMin="-2.6009997725486755e-01" XMax="2.4600000381469727e+00" HasEquidistantBins="0">
              3.33333343e-01 6.66666687e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="3">
              -2.60099977e-01 -2.59999990e-01 1.21000004e+00 2.46000004e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls0>
        <CumulativePDF_cls1>
          <PDF Name="GaussTransform var1 cls1" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var1_cls1_original" NBins="3" XMin="-1.1700999736785889e+00" XMax="1.3200000524520874e+00" HasEquidistantBins="0">
              3.33333343e-01 6.66666687e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="3">
              -1.17009997e+00 -1.16999996e+00 1.03999996e+00 1.32000005e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls1>
        <CumulativePDF_cls2>
          <PDF Name="GaussTransform var1 cls2" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var1_cls2_original" NBins="4" XMin="-1.1700999736785889e+00" XMax="2.4600000381469727e+00" HasEquidistantBins="0">
              2.50000000e-01 5.00000000e-01 7.50000000e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="4">
              -1.17009997e+00 -1.16999996e+00 3.79999995e-01 1.21000004e+00 2.46000004e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls2>
      </Variable>
      <Variable VarIndex="2">
        <CumulativePDF_cls0>
          <PDF Name="GaussTransform var2 cls0" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var2_cls0_original" NBins="3" XMin="3.3990001678466797e-01" XMax="2.9600000381469727e+00" HasEquidistantBins="0">
              3.33333343e-01 6.66666687e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="3">
              3.39900017e-01 3.40000004e-01 1.67999995e+00 2.96000004e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls0>
        <CumulativePDF_cls1>
          <PDF Name="GaussTransform var2 cls1" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var2_cls1_original" NBins="3" XMin="-1.2501000165939331e+00" XMax="1.7400000095367432e+00" HasEquidistantBins="0">
              3.33333343e-01 6.66666687e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="3">
              -1.25010002e+00 -1.25000000e+00 6.39999986e-01 1.74000001e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls1>
        <CumulativePDF_cls2>
          <PDF Name="GaussTransform var2 cls2" MinNSmooth="0" MaxNSmooth="0" InterpolMethod="1" KDE_type="0" KDE_iter="1" KDE_border="1" KDE_finefactor="0.0000000000000000e+00">
            <Histogram Name="Cumulative_Var2_cls2_original" NBins="4" XMin="-1.2501000165939331e+00" XMax="2.9600000381469727e+00" HasEquidistantBins="0">
              2.50000000e-01 5.00000000e-01 7.50000000e-01 1.00000000e+00 
            </Histogram>
            <HistogramBinning NBins="4">
              -1.25010002e+00 -1.25000000e+00 6.29999995e-01 1.65999997e+00 2.96000004e+00 
            </HistogramBinning>
          </PDF>
        </CumulativePDF_cls2>
      </Variable>
    </Transform>
    <Transform Name="Decorrelation">
      <Selection>
        <Input NInputs="3">
          <Input Type="Variable" Label="x0" Expression="x0"/>
          <Input Type="Variable" Label="x1" Expression="x1"/>
          <Input Type="Variable" Label="x2" Expression="x2"/>
        </Input>
        <Output NOutputs="3">
          <Output Type="Variable" Label="x0" Expression="x0"/>
          <Output Type="Variable" Label="x1" Expression="x1"/>
          <Output Type="Variable" Label="x2" Expression="x2"/>
        </Output>
      </Selection>
      <Matrix Rows="3" Columns="3">
        6.273230983825345e-01 2.454885180791132e-01 -2.393829430658619e-01 2.454885180791133e-01 9.847007363943237e-01 -3.849432740428005e-01 -2.393829430658619e-01 -3.849432740428007e-01 7.619660623925621e-01 
      </Matrix>
      <Matrix Rows="3" Columns="3">
        2.287537900052187e+00 -1.288529748739353e+00 -6.378245952259748e-01 -1.288529748739353e+00 3.076122496180235e+00 8.580532535595163e-01 -6.378245952259749e-01 8.580532535595162e-01 2.604296730177872e+00 
      </Matrix>
      <Matrix Rows="3" Columns="3">
        7.545627966793091e-01 1.683507113469085e-01 -2.491445632285688e-01 1.683507113469085e-01 1.108126157109713e+00 -3.618901596197787e-01 -2.491445632285688e-01 -3.618901596197787e-01 8.722859055889817e-01 
      </Matrix>
    </Transform>
    <Transform Name="PCA">
      <Selection>
        <Input NInputs="3">
          <Input Type="Variable" Label="x0" Expression="x0"/>
          <Input Type="Variable" Label="x1" Expression="x1"/>
          <Input Type="Variable" Label="x2" Expression="x2"/>
        </Input>
        <Output NOutputs="3">
          <Output Type="Variable" Label="x0" Expression="x0"/>
          <Output Type="Variable" Label="x1" Expression="x1"/>
          <Output Type="Variable" Label="x2" Expression="x2"/>
        </Output>
      </Selection>
      <Statistics Class="Signal" ClassIndex="0" NRows="3">
        8.84590384e-01 8.00519397e-01 6.27557421e-01 
      </Statistics>
      <Statistics Class="Background" ClassIndex="1" NRows="3">
        4.17844447e-01 4.93266032e-01 -1.19632115e-01 
      </Statistics>
      <Statistics Class="Combined" ClassIndex="2" NRows="3">
        6.51217415e-01 6.46892714e-01 2.53962653e-01 
      </Statistics>
      <Eigenvectors Class="Signal" ClassIndex="0" NRows="3" NCols="3">
        -7.07394961e-01 -4.50810379e-01 -5.44391744e-01 6.61484941e-01 -1.50848812e-01 -7.34630729e-01 2.49058309e-01 -8.79781017e-01 4.04913966e-01 
      </Eigenvectors>
      <Eigenvectors Class="Background" ClassIndex="1" NRows="3" NCols="3">
        -5.00181766e-01 -7.50131305e-01 -4.32575110e-01 -7.14598386e-01 7.54436434e-02 6.95454817e-01 4.89047387e-01 -6.56971295e-01 5.73778155e-01 
      </Eigenvectors>
      <Eigenvectors Class="Combined" ClassIndex="2" NRows="3" NCols="3">
        -3.15728629e-01 -2.90151557e-01 9.03397757e-01 6.93724562e-01 -7.20154053e-01 1.11522136e-02 -6.47349724e-01 -6.30230286e-01 -4.28658514e-01 
      </Eigenvectors>
    </Transform>
    <Transform Name="Normalize" UseOffsetOrNot="UseOffset">
      <Selection>
        <Input NInputs="3">
          <Input Type="Variable" Label="x0" Expression="x0"/>
          <Input Type="Variable" Label="x1" Expression="x1"/>
          <Input Type="Variable" Label="x2" Expression="x2"/>
        </Input>
        <Output NOutputs="3">
          <Output Type="Variable" Label="x0" Expression="x0"/>
          <Output Type="Variable" Label="x1" Expression="x1"/>
          <Output Type="Variable" Label="x2" Expression="x2"/>
        </Output>
      </Selection>
      <Class ClassIndex="0">
        <Ranges>
          <Range Index="0" Min="-4.0067987442016602e+00" Max="1.1649471521377563e+00"/>
          <Range Index="1" Min="-4.0855283737182617e+00" Max="4.1416093707084656e-01"/>
          <Range Index="2" Min="-1.6293393373489380e+00" Max="3.6730406284332275e+00"/>
        </Ranges>
      </Class>
      <Class ClassIndex="1">
        <Ranges>
          <Range Index="0" Min="-1.5684382915496826e+00" Max="9.1238409280776978e-01"/>
          <Range Index="1" Min="-2.6569554209709167e-01" Max="1.0275385379791260e+00"/>
          <Range Index="2" Min="-1.2353289127349854e+00" Max="1.0079634189605713e+00"/>
        </Ranges>
      </Class>
      <Class ClassIndex="2">
        <Ranges>
          <Range Index="0" Min="-4.0067987442016602e+00" Max="1.1649471521377563e+00"/>
          <Range Index="1" Min="-4.0855283737182617e+00" Max="1.0275385379791260e+00"/>
          <Range Index="2" Min="-1.6293393373489380e+00" Max="3.6730406284332275e+00"/>
        </Ranges>
      </Class>
    </Transform>
  </Transformations>
  <MVAPdfs/>
  <Weights Format="1" Classes="2">
    <Kernel Expression="RBF" Gamma="0.3333333333333333" GammaList="0.3333333333333333,0.3333333333333333,0.3333333333333333" Order="3" Theta="1"/>
    <Preprocessing>
      <Scaling Centre="0.9249040648741935" Factor="4.582273000123915" Pivot="-1" Width="1.433551549911499" Fill="0" Flag="0"/>
      <Scaling Centre="-0.09883818753526707" Factor="1.1126512299931473" Pivot="0.6728605031967163" Width="0.2179679274559021" Fill="0" Flag="0"/>
      <Scaling Centre="0.1738942690314651" Factor="1.28982328126331" Pivot="-0.4774399995803833" Width="0.3237040042877197" Fill="0" Flag="0"/>
    </Preprocessing>
    <SupportVectors Count="5">
      <Values>0.7347898483276367 1 -0.6055256724357605 0.8256717920303345 0.6625720262527466 -0.3308752179145813 0.433551549911499 0.831151008605957 -0.6200032234191895 -0.05704551935195923 0.9661047458648682 -0.8513835668563843 0.8227337598800659 0.5558068752288818 -0.3745507001876831</Values>
      <NaN Count="0"/>
      <Classes>0 0 0 0 1</Classes>
    </SupportVectors>
    <Machine Count="5" Intercept="0.7475791804505596" Slope="0.8227260863779131" Offset="0" Converged="1" Gap="9.272678726011566e-09" Steps="20">
      <Support>0 1 2 3 4</Support>
      <Coefficients>-2.40924824813276 -3.99455684646811 2.2810936463494444 -1.8274401789029702 3.343993820446418</Coefficients>
    </Machine>
  </Weights>
</MethodSetup>
