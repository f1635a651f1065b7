find_package(GTest REQUIRED)
include(GoogleTest)

# lanecheck_test(NAME SOURCES ... LIBRARIES ...) builds one GoogleTest program, NAME-tests.
function(lanecheck_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}-tests ${ARG_SOURCES})
  target_link_libraries(${name}-tests PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name}-tests PRIVATE LANECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising GoogleTest's macros takes longer than running them.
  target_compile_options(${name}-tests PRIVATE -O0)
  set_target_properties(${name}-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name}-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

add_subdirectory(toolchain)
add_subdirectory(generators)
add_subdirectory(amdgcn)
add_subdirectory(ptx)
add_subdirectory(reference)
add_subdirectory(harness)
add_subdirectory(cli)

option(LANECHECK_FUZZERS "Build the libFuzzer programs for the assembly parsers" OFF)
if(LANECHECK_FUZZERS)
  add_subdirectory(fuzz)
endif()
add_subdirectory(triage)
