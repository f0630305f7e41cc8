// The demo's TMVA::Reader loop. It is in C++, since a loop in Python would take longer than the native method.

/// Fills `responses`, and returns the seconds that one event takes.
double HepMarginDemoLoop(const std::string &file, const std::vector<std::string> &names, const float *points, int count,
                         double *responses)
{
   TMVA::Reader reader("Silent");
   std::vector<float> values(names.size(), 1);
   for (std::size_t k = 0; k < names.size(); ++k)
      reader.AddVariable(names[k], &values[k]);
   const TString tag = "method";
   reader.BookMVA(tag, file);
   reader.EvaluateMVA(tag); // PyKeras compiles its model at the first event
   const auto began = std::chrono::steady_clock::now();
   for (int i = 0; i < count; ++i) {
      std::memcpy(values.data(), points + i * names.size(), names.size() * sizeof(float));
      responses[i] = reader.EvaluateMVA(tag);
   }
   return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count() / count;
}
