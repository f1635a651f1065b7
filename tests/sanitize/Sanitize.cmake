# What the `sanitize` preset needs besides its compiler flags.

add_library(sanitizer-options OBJECT ${CMAKE_CURRENT_LIST_DIR}/Options.cpp)
set_target_properties(sanitizer-options PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(sanitizer-options PRIVATE -fno-sanitize=all)
link_libraries(sanitizer-options)

# To lanecheck, a worker that a sanitizer stops is a compiler that crashed, and a test may expect
# just that. So the test preset sends all reports to files, and any file fails the run.
set(reports ${PROJECT_BINARY_DIR}/reports)
set(script ${CMAKE_CURRENT_LIST_DIR}/reports)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CTestCustom.cmake CONTENT [[
set(CTEST_CUSTOM_PRE_TEST "\"${script}\" clear \"${reports}\"")
set(CTEST_CUSTOM_POST_TEST "\"${script}\" check \"${reports}\"")
]])

# Instrumented code takes much longer to optimise than to compile, so only the terms are, where
# most of the time goes. Only what the parsers' fuzzers reach has their counters.
set(name $<TARGET_PROPERTY:NAME>)
set(fuzzed "lanecheck-amdgcn$<SEMICOLON>lanecheck-ptx$<SEMICOLON>lanecheck-simt")
add_compile_options(
  $<$<NOT:$<STREQUAL:${name},lanecheck-terms>>:-O0>
  $<$<NOT:$<IN_LIST:${name},${fuzzed}>>:-fno-sanitize=fuzzer-no-link>)
