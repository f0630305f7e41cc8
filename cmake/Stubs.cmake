# add_core_stubs(FOLDER) writes the type stubs of hepmargin._core to FOLDER/_core, so that mypy checks the calls into C++.

function(add_core_stubs folder)
   # The generator imports the module under its full name. The real package would import libraries that a wheel's build
   # lacks, so the module is copied into an empty package.
   set(staging ${PROJECT_BINARY_DIR}/stub-import)
   file(CONFIGURE OUTPUT ${staging}/hepmargin/__init__.py CONTENT "")
   add_custom_command(TARGET _core POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:_core> ${staging}/hepmargin)

   set(stubs __init__.pyi net.pyi stats.pyi tuning.pyi)
   list(TRANSFORM stubs PREPEND ${folder}/_core/)
   nanobind_add_stub(core_stubs MODULE hepmargin._core RECURSIVE PYTHON_PATH ${staging} OUTPUT_PATH ${folder}
                     OUTPUT ${stubs} DEPENDS _core)
endfunction()
