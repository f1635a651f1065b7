lanecheck_test(process SOURCES ProcessTest.cpp LIBRARIES lanecheck-process lanecheck-solver)

add_library(faulty-plugin MODULE FaultyPlugin.cpp)
target_compile_options(faulty-plugin PRIVATE -O0)

lanecheck_test(toolchain SOURCES FailureTest.cpp LoweringTest.cpp
  LIBRARIES lanecheck-toolchain lanecheck-process lanecheck-support)
target_compile_definitions(toolchain-tests PRIVATE
  FAULTY_PLUGIN="$<TARGET_FILE:faulty-plugin>" LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
add_dependencies(toolchain-tests faulty-plugin)
