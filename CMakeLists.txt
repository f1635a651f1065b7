cmake_minimum_required(VERSION 3.25)
project(lanecheck VERSION 0.7.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(MLIR REQUIRED CONFIG HINTS ${LLVM_INSTALL_PREFIX})
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
include_directories(${PROJECT_SOURCE_DIR})

# The term evaluator uses the host's floats, which must round once for each operation.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)

option(LANECHECK_SANITIZE "Set up the programs and tests for ASan and UBSan" OFF)
if(LANECHECK_SANITIZE)
  include(tests/sanitize/Sanitize.cmake)
endif()

add_subdirectory(oracles)
add_subdirectory(generators)
add_subdirectory(harness)
include(ci/Install.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
