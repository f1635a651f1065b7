add_subdirectory(worker)
# Only the compiler's edges are to be counted, also where the rest of lanecheck is instrumented.
target_compile_options(lanecheck-worker PRIVATE
  $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=fuzzer-no-link>)
# The sanitizers' build keeps assertions, but the worker must see LLVM's headers as LLVM did.
if(LANECHECK_SANITIZE AND NOT LLVM_ENABLE_ASSERTIONS)
  target_compile_definitions(lanecheck-worker PRIVATE NDEBUG)
endif()

# For --llvm, the worker's sources lie beside the programs.
file(GLOB worker_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} worker/*)
foreach(file ${worker_sources} ../process/Frame.h)
  cmake_path(SET copy NORMALIZE ${PROJECT_BINARY_DIR}/share/lanecheck/toolchain/${file})
  configure_file(${file} ${copy} COPYONLY)
endforeach()

configure_file(adapters/triton_driver.py
  ${PROJECT_BINARY_DIR}/share/lanecheck/toolchain/triton_driver.py COPYONLY)

add_library(lanecheck-toolchain
  Batch.cpp Diagnosis.cpp ForeignCode.cpp ParsedAssembly.cpp Pipeline.cpp Ptxas.cpp StockCommands.cpp
  Toolchain.cpp ToolchainOptions.cpp Worker.cpp WorkerBuild.cpp
  adapters/Command.cpp adapters/Given.cpp adapters/Llc.cpp adapters/Triton.cpp adapters/TritonDriver.cpp
  adapters/Upstream.cpp)
target_link_libraries(lanecheck-toolchain
  PUBLIC lanecheck-config lanecheck-machine PRIVATE lanecheck-process lanecheck-support)
set_property(SOURCE WorkerBuild.cpp PROPERTY COMPILE_DEFINITIONS
  LANECHECK_C_COMPILER="${CMAKE_C_COMPILER}"
  LANECHECK_CXX_COMPILER="${CMAKE_CXX_COMPILER}"
  LANECHECK_LLVM_PREFIX="${LLVM_INSTALL_PREFIX}")
add_dependencies(lanecheck-toolchain lanecheck-worker)
