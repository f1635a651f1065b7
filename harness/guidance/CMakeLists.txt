add_library(lanecheck-guidance Features.cpp Guide.cpp)
target_link_libraries(lanecheck-guidance PUBLIC lanecheck-check lanecheck-generators
  PRIVATE lanecheck-triage)

# libFuzzer comes with Clang. The program is not instrumented: its counters describe the compiler.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_executable(lanecheck-fuzzer FuzzerMain.cpp)
  target_link_libraries(lanecheck-fuzzer PRIVATE lanecheck-guidance lanecheck-triage)
  target_link_options(lanecheck-fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(lanecheck-fuzzer lanecheck-worker lanecheck-z3)
  install(TARGETS lanecheck-fuzzer DESTINATION bin)
endif()
