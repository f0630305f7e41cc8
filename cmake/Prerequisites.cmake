# Finds what the build needs. What is missing goes to core_lacks and plugin_lacks, in words for the user.

include(CheckLanguage)
include(CheckCXXSourceCompiles)

if(SKBUILD) # pip may be called without activating its environment
   execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(sys.prefix, sys.base_prefix, sep=';', end='')"
                   OUTPUT_VARIABLE python_prefixes)
   list(APPEND CMAKE_PREFIX_PATH ${python_prefixes})
endif()

check_language(CXX)
if(CMAKE_CXX_COMPILER)
   enable_language(CXX)
   check_cxx_source_compiles([[
      #include <atomic>
      #include <ranges>
      #include <thread>
      int main() { return sizeof(std::jthread) + sizeof(std::ranges::dangling) + __cpp_lib_atomic_wait; }]] HAS_CXX20)
endif()
if(NOT HAS_CXX20)
   list(APPEND core_lacks "a C++20 compiler (conda-forge: cxx-compiler)")
endif()

if(CMAKE_CXX_COMPILER)
   find_package(Threads REQUIRED)
   find_package(hwy 1.3 CONFIG QUIET)
   find_package(pugixml 1.11 CONFIG QUIET)
endif()
if(NOT hwy_FOUND)
   list(APPEND core_lacks "Highway 1.3 or later (conda-forge: libhwy)")
endif()
if(NOT pugixml_FOUND)
   list(APPEND core_lacks "pugixml 1.11 or later (conda-forge: pugixml)")
endif()
if(core_lacks)
   return()
endif()

if(SKBUILD OR HEPMARGIN_IN_PLACE)
   find_package(Python 3.12 QUIET COMPONENTS Interpreter Development.Module)
   if(NOT Python_FOUND)
      list(APPEND core_lacks "Python's headers (Debian: python3-dev)")
   endif()
endif()

if(HEPMARGIN_PLUGIN)
   find_package(ROOT CONFIG QUIET)
   if(NOT ROOT_FOUND OR ROOT_VERSION VERSION_LESS 6.28 OR NOT TARGET ROOT::TMVA OR NOT TARGET ROOT::ROOTDataFrame)
      set(plugin_lacks "ROOT 6.28 or later with TMVA and RDataFrame (conda-forge: root_base)")
   endif()
endif()
