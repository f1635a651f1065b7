find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_library(ZLIB_ARCHIVE libz.a REQUIRED)

add_library(lanecheck-bundle bundle/Agreement.cpp bundle/Bundle.cpp)
target_link_libraries(lanecheck-bundle PRIVATE nlohmann_json::nlohmann_json ${ZLIB_ARCHIVE})

# One file to copy to a GPU machine: it needs only the C library, through which it loads the driver.
add_library(lanecheck-runner runner/Driver.cpp runner/Gpu.cpp runner/Supervisor.cpp)
target_link_libraries(lanecheck-runner PUBLIC lanecheck-bundle ${CMAKE_DL_LIBS})
add_executable(lanecheck-run runner/Main.cpp)
target_link_libraries(lanecheck-run PRIVATE CLI11::CLI11 lanecheck-runner)
# Unused parts of the C++ library would ask for a newer C library.
target_link_options(lanecheck-run PRIVATE -static-libstdc++ LINKER:--gc-sections)
target_compile_definitions(lanecheck-run PRIVATE LANECHECK_VERSION="${PROJECT_VERSION}")
target_compile_options(lanecheck-run PRIVATE -O0)

add_library(lanecheck-hardware
  Caller.cpp InstructionForms.cpp InstructionKernels.cpp KernelWriter.cpp Prediction.cpp
  SourceCase.cpp)
target_link_libraries(lanecheck-hardware PUBLIC lanecheck-bundle lanecheck-check PRIVATE lanecheck-process)
