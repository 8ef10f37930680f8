# Include this after project() to have ecphor::ecphor, built with your own compiler and flags.
# It tells Meson about them, builds the library as CMake configures, and loads the package.

function(_ecphor_build work)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
  get_directory_property(options COMPILE_OPTIONS)
  string(GENEX_STRIP "${options}" options)
  list(APPEND flags ${options})

  # The level becomes an option, as the kernels must not be built without optimisation.
  set(level s)
  foreach(flag IN LISTS flags)
    if(flag MATCHES "^-O([0123gs])$")
      set(level ${CMAKE_MATCH_1})
    endif()
  endforeach()
  # The library keeps its own language, warnings and arithmetic.
  list(FILTER flags EXCLUDE REGEX "^-(O|std=|W[^apl]|Wall|Wpedantic|f(fast|finite|unsafe)-math)")
  list(TRANSFORM flags REPLACE "^(.+)$" "'\\1'")
  list(JOIN flags ", " flags)

  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -dumpmachine OUTPUT_VARIABLE machine)
  string(REGEX MATCH "^[^-]+" family "${machine}")
  string(TOLOWER "${CMAKE_SYSTEM_NAME}" system)
  set(pic true)
  if(system MATCHES "^generic")
    set(system none)
    set(pic false)
  endif()

  set(description "[binaries]
cpp = '${CMAKE_CXX_COMPILER}'
ar = '${CMAKE_AR}'

[host_machine]
system = '${system}'
cpu_family = '${family}'
cpu = '${family}'
endian = 'little'

[built-in options]
cpp_args = [${flags}]
cpp_link_args = [${flags}]
optimization = '${level}'
b_staticpic = ${pic}
")

  # Meson reads a cross file only once, so new flags start afresh.
  set(before "")
  if(EXISTS "${work}/build/build.ninja")
    file(READ "${work}/cross.ini" before)
  endif()
  if(NOT before STREQUAL description)
    file(REMOVE_RECURSE "${work}")
    file(WRITE "${work}/cross.ini" "${description}")
    _ecphor_meson(setup "${work}/build" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/.."
      --cross-file "${work}/cross.ini" --prefix "${work}" --libdir lib -Dtests=false)
  endif()
  _ecphor_meson(install -C "${work}/build" --only-changed)
endfunction()

function(_ecphor_meson)
  find_program(ECPHOR_MESON meson REQUIRED)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env --unset=DESTDIR "${ECPHOR_MESON}" ${ARGN}
    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(failed)
    message(FATAL_ERROR "ecphor did not build:\n${log}")
  endif()
endfunction()

message(STATUS "Building ecphor")
_ecphor_build("${CMAKE_CURRENT_BINARY_DIR}/ecphor-package")
include("${CMAKE_CURRENT_BINARY_DIR}/ecphor-package/lib/cmake/ecphor/ecphor-config.cmake")
