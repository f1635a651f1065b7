# The worker is built with lanecheck, and also on its own against the LLVM that --llvm names.
cmake_minimum_required(VERSION 3.20)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(lanecheck-worker C CXX)
  set(CMAKE_CXX_STANDARD 20)
  # That prefix and no other: a quiet fall-back would test the wrong compiler.
  find_package(LLVM REQUIRED CONFIG PATHS ${TOOLCHAIN_PREFIX} NO_DEFAULT_PATH)
  if(LLVM_VERSION_MAJOR LESS 21)
    message(FATAL_ERROR "This is LLVM ${LLVM_PACKAGE_VERSION}; the worker needs 21 or later.")
  endif()
  find_package(MLIR REQUIRED CONFIG PATHS ${TOOLCHAIN_PREFIX} NO_DEFAULT_PATH)
  include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
  separate_arguments(definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
  add_definitions(${definitions})
  # LLVM's headers change with NDEBUG, so it must be as it was for the libraries.
  if(NOT LLVM_ENABLE_ASSERTIONS)
    add_compile_definitions(NDEBUG)
  endif()
endif()

add_executable(lanecheck-worker
  BackEnd.cpp DeviceLibrary.cpp Events.cpp Export.cpp Main.cpp MiddleEnd.cpp Mlir.cpp
  MlirPatterns.cpp MlirPipeline.cpp MlirRegistry.cpp Module.cpp Options.cpp Strategies.cpp Unreadable.cpp Watch.cpp)
# Most of its time is spent in LLVM, so only the files that walk over the IR are optimised.
target_compile_options(lanecheck-worker PRIVATE -O0 -fno-exceptions -fvisibility-inlines-hidden
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
set_source_files_properties(Events.cpp MiddleEnd.cpp Mlir.cpp Module.cpp Strategies.cpp Watch.cpp
  PROPERTIES COMPILE_OPTIONS -O2)
# An instrumented LLVM or plugin calls this when it is loaded.
target_link_options(lanecheck-worker PRIVATE
  LINKER:--export-dynamic-symbol=__sanitizer_cov_8bit_counters_init)

if(LLVM_LINK_LLVM_DYLIB AND TARGET MLIR)
  target_link_libraries(lanecheck-worker PRIVATE MLIR LLVM)
  return()
endif()

foreach(kind DIALECT CONVERSION EXTENSION TRANSLATION)
  get_property(libraries GLOBAL PROPERTY MLIR_${kind}_LIBS)
  target_link_libraries(lanecheck-worker PRIVATE ${libraries})
endforeach()
if(LLVM_VERSION_MAJOR GREATER 21)
  target_link_libraries(lanecheck-worker PRIVATE
    MLIRRegisterAllDialects MLIRRegisterAllExtensions MLIRRegisterAllPasses)
endif()
if(LLVM_LINK_LLVM_DYLIB)
  set(libraries LLVM)
else()
  llvm_map_components_to_libnames(libraries
    ${LLVM_TARGETS_TO_BUILD} BitWriter CodeGen IRReader MCParser Passes)
  list(APPEND libraries $<TARGET_NAME_IF_EXISTS:LLVMPlugins>)
endif()
target_link_libraries(lanecheck-worker PRIVATE
  MLIRParser MLIRPluginsLib MLIRToLLVMIRTranslationRegistration MLIRTransforms ${libraries} ${CMAKE_DL_LIBS})
# Pass plugins and the names in a crash's stack need the symbols.
set_target_properties(lanecheck-worker PROPERTIES ENABLE_EXPORTS ON)
