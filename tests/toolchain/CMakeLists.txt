lanecheck_test(process SOURCES ProcessTest.cpp LIBRARIES lanecheck-process lanecheck-solver)

add_library(faulty-plugin MODULE FaultyPlugin.cpp)
target_compile_options(faulty-plugin PRIVATE -O0)
add_library(mlir-plugin MODULE MlirPlugin.cpp)
target_compile_options(mlir-plugin PRIVATE -O0)
add_library(counting-plugin MODULE CountingPlugin.cpp)
target_compile_options(counting-plugin PRIVATE -O0 -fsanitize-coverage=inline-8bit-counters)

lanecheck_test(toolchain SOURCES EventsTest.cpp FailureTest.cpp LoweringTest.cpp
  LIBRARIES lanecheck-toolchain lanecheck-process lanecheck-support)
target_compile_definitions(toolchain-tests PRIVATE
  FAULTY_PLUGIN="$<TARGET_FILE:faulty-plugin>" COUNTING_PLUGIN="$<TARGET_FILE:counting-plugin>"
  LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
add_dependencies(toolchain-tests counting-plugin faulty-plugin)
