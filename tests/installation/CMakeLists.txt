# A user's project: a scan program without ROOT, and an analysis with it.
cmake_minimum_required(VERSION 3.24)
project(user CXX)
find_package(hepmargin 0.1 REQUIRED COMPONENTS tmva)

add_executable(scan Scan.cxx)
target_link_libraries(scan hepmargin::core)

add_executable(analysis Analysis.cxx)
target_link_libraries(analysis hepmargin::tmva)
