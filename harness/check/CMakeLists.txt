add_library(lanecheck-check
  Blocks.cpp Case.cpp CaseOptions.cpp Checker.cpp Explain.cpp FileCases.cpp LoweredCode.cpp RecordedToolchain.cpp Pipeline.cpp
  Clang.cpp SourceFile.cpp Tally.cpp TritonCache.cpp)
target_link_libraries(lanecheck-check PUBLIC
  lanecheck-explain lanecheck-judge lanecheck-machine lanecheck-reference lanecheck-solver
  lanecheck-process lanecheck-support lanecheck-toolchain)
