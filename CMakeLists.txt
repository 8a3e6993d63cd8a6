cmake_minimum_required(VERSION 3.20)
project(coreset_bench LANGUAGES C)

# For __builtin_convertvector. Apple numbers its Clang differently.
if(CMAKE_C_COMPILER_ID MATCHES "^(GNU|Clang)$" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 9)
  message(FATAL_ERROR "GCC 9+ or Clang 9+ is needed, not ${CMAKE_C_COMPILER_VERSION}; set CC to one.")
endif()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(Threads REQUIRED)

set(C_FROM "" CACHE PATH "The folder of an up-to-date build, whose generated C is then used again")
if(C_FROM)
  set(c_folder ${C_FROM})
else()
  set(c_folder ${CMAKE_BINARY_DIR})
endif()

# Cython's support code is most of a small module, so it is compiled once and shared.
add_custom_command(
  OUTPUT _cyutility.c
  COMMAND Python::Interpreter -m cython -3 --generate-shared ${CMAKE_BINARY_DIR}/_cyutility.c
  VERBATIM)
python_add_library(_cyutility MODULE ${c_folder}/_cyutility.c WITH_SOABI)
install(TARGETS _cyutility DESTINATION coreset_bench)

# Builds the Cython `module` as `name`, with any further arguments as compiler flags.
function(add_module module name)
  get_filename_component(folder ${module} DIRECTORY)
  string(MAKE_C_IDENTIFIER ${module} source)
  string(MAKE_C_IDENTIFIER ${folder}/${name} target)
  if(NOT TARGET ${source})
    add_custom_command(
      OUTPUT ${source}.c
      COMMAND Python::Interpreter -m cython -3 --depfile -I ${CMAKE_SOURCE_DIR}
              --shared coreset_bench._cyutility
              -X boundscheck=False,wraparound=False,cdivision=True,initializedcheck=False
              ${CMAKE_SOURCE_DIR}/${module} -o ${CMAKE_BINARY_DIR}/${source}.c
      DEPENDS ${module}
      DEPFILE ${CMAKE_BINARY_DIR}/${source}.c.dep
      VERBATIM)
    add_custom_target(${source} DEPENDS ${c_folder}/${source}.c)
  endif()
  python_add_library(${target} MODULE ${c_folder}/${source}.c WITH_SOABI)
  add_dependencies(${target} ${source})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_include_directories(${target} PRIVATE ${folder} coreset_bench/kernels/native)
  # Fused multiply-adds would make the bits depend on the instruction set.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno ${ARGN})
  target_link_libraries(${target} PRIVATE Threads::Threads)
  install(TARGETS ${target} DESTINATION ${folder})
endfunction()

# The passes are built for each instruction set and precision, and one is chosen at import.
set(passes coreset_bench/kernels/native/passes.pyx)
set(builds baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64")
  list(APPEND builds avx2 avx512)
endif()
set(avx2_flags -mavx2 -mfma -mbmi2)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
foreach(build ${builds})
  foreach(bits 32 64)
    set(name passes_${build}_float${bits})
    add_module(${passes} ${name} ${${build}_flags} -DBITS=${bits} -DPyInit_passes=PyInit_${name})
  endforeach()
endforeach()

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR} coreset_bench/*.pyx)
list(REMOVE_ITEM modules ${passes})
foreach(module ${modules})
  get_filename_component(name ${module} NAME_WE)
  add_module(${module} ${name})
endforeach()

# Cached trials are keyed by the compiled code, less its comments.
file(GLOB_RECURSE compiled CONFIGURE_DEPENDS coreset_bench/*.pyx coreset_bench/*.px[di] coreset_bench/*.h)
add_custom_command(
  OUTPUT compiled.sha256
  COMMAND Python::Interpreter -P ${CMAKE_SOURCE_DIR}/coreset_bench/sweep/code_text.py compiled.sha256
          ${compiled} ${CMAKE_CURRENT_LIST_FILE}
  DEPENDS ${compiled} ${CMAKE_CURRENT_LIST_FILE}
  VERBATIM)
add_custom_target(code_hash ALL DEPENDS compiled.sha256)
install(FILES ${CMAKE_BINARY_DIR}/compiled.sha256 DESTINATION coreset_bench/kernels/native)

if(NOT SKBUILD_STATE STREQUAL "editable")  # A checkout reads its own, so that edits count.
  install(DIRECTORY configs DESTINATION coreset_bench)
endif()

# The report's page holds the Vega libraries. Bundling them takes a second, so it is done here.
set(bundle "import vl_convert; open('vega.js', 'wb').write(vl_convert.javascript_bundle().encode())")
add_custom_command(OUTPUT vega.js COMMAND Python::Interpreter -c "${bundle}" VERBATIM)
add_custom_target(vega ALL DEPENDS vega.js)
install(FILES ${CMAKE_BINARY_DIR}/vega.js DESTINATION coreset_bench/report/page)
