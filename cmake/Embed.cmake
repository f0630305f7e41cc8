# embed_text(TARGET NAME FILE) compiles a text file into a target, so that the installed library needs no other file.
# The target's sources include "embedded/NAME.h", and find the text in HepMargin::Embedded::kNAME.

function(embed_text target name file)
   set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
   file(READ ${file} text)
   file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/embedded/${name}.h @ONLY CONTENT [[
// Generated from @file@.
#pragma once
#include <string_view>
namespace HepMargin::Embedded {
inline constexpr std::string_view k@name@ = R"embedded(@text@)embedded";
}
]])
   target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
