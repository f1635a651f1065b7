add_library(mock-driver MODULE MockDriver.cpp)
# Like the real driver, it is called through declarations that spell its types in another way.
target_compile_options(mock-driver PRIVATE -O0 $<$<BOOL:${LANECHECK_SANITIZE}>:-fno-sanitize=function>)

lanecheck_test(hardware
  SOURCES
    AgreementTest.cpp DriverTest.cpp ExportTest.cpp InstructionsTest.cpp PredictionTest.cpp
    RunnerTest.cpp ../cli/Cli.cpp
  LIBRARIES lanecheck-hardware lanecheck-process lanecheck-runner)
target_compile_definitions(hardware-tests PRIVATE
  LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}" MOCK_DRIVER="$<TARGET_FILE:mock-driver>")
add_dependencies(hardware-tests lanecheck mock-driver)

# Without CUDA's header, the test that compares the runner's declarations with it is skipped.
find_path(CUDA_HEADER_DIR cuda.h PATHS /usr/local/cuda/include)
if(CUDA_HEADER_DIR)
  set_property(SOURCE DriverTest.cpp PROPERTY COMPILE_OPTIONS -idirafter${CUDA_HEADER_DIR})
endif()
