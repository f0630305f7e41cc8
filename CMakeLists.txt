cmake_minimum_required(VERSION 3.24...4.4)
project(hepmargin VERSION 0.1.0 LANGUAGES CXX)

option(HEPMARGIN_IN_PLACE "Build the tests, and put the Python module beside its sources, as ./run does" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT CMAKE_BUILD_TYPE)
   set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra)

find_package(Threads REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(ROOT CONFIG COMPONENTS TMVA XMLIO Minuit2)
find_package(Python 3.12 COMPONENTS Interpreter Development.Module)

function(sources_in result)
   list(TRANSFORM ARGN APPEND /*.cxx)
   file(GLOB found CONFIGURE_DEPENDS ${ARGN})
   set(${result} ${found} PARENT_SCOPE)
endfunction()

# The core: everything that needs neither ROOT nor Python.
sources_in(core_sources src/core src/net src/stats src/svm src/tuning)
add_library(HepMarginCore STATIC ${core_sources})
target_include_directories(HepMarginCore PUBLIC include PRIVATE src)
target_link_libraries(HepMarginCore PUBLIC Threads::Threads hwy::hwy PRIVATE hwy::hwy_contrib pugixml::pugixml)

if(ROOT_FOUND)
   sources_in(plugin_sources src/tmva)
   add_library(HepMargin SHARED ${plugin_sources})
   target_link_libraries(HepMargin PUBLIC ROOT::TMVA ROOT::XMLIO ROOT::Minuit2
                         PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,HepMarginCore>)
   target_include_directories(HepMargin PUBLIC include PRIVATE src)
   file(GLOB plugin_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include include/hepmargin/tmva/*.h)
   root_generate_dictionary(HepMarginDictionary hepmargin/core/Error.h ${plugin_headers}
                            MODULE HepMargin LINKDEF src/tmva/LinkDef.h NOINSTALL)
   set(prefix ${SKBUILD_DATA_DIR})
   if(NOT prefix)
      set(prefix .)
   endif()
   install(TARGETS HepMargin LIBRARY DESTINATION ${prefix}/lib)
   install(FILES ${PROJECT_BINARY_DIR}/lib/libHepMargin.rootmap ${PROJECT_BINARY_DIR}/lib/libHepMargin_rdict.pcm
           DESTINATION ${prefix}/lib)
   install(DIRECTORY include/hepmargin DESTINATION ${prefix}/include)
endif()

if(SKBUILD OR HEPMARGIN_IN_PLACE)
   execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                   OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
   find_package(nanobind CONFIG REQUIRED)
   sources_in(binding_sources src/bindings)
   nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${binding_sources})
   target_link_libraries(_core PRIVATE HepMarginCore)
   install(TARGETS _core LIBRARY DESTINATION hepmargin)
endif()

if(HEPMARGIN_IN_PLACE)
   set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/python/hepmargin)
   file(GENERATE OUTPUT bin/hepmargin CONTENT "#!/bin/sh\nexec python -m hepmargin \"$@\"\n"
        FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

   find_package(doctest CONFIG REQUIRED)
   sources_in(test_sources tests/cpp)
   add_executable(hepmargin-tests ${test_sources})
   target_compile_options(hepmargin-tests PRIVATE -O1)
   target_include_directories(hepmargin-tests PRIVATE src)
   target_link_libraries(hepmargin-tests PRIVATE HepMarginCore doctest::doctest)
endif()
