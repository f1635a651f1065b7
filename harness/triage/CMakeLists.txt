add_library(lanecheck-triage
  Triage.cpp
  blame/Blame.cpp
  blame/Replay.cpp
  identify/Cause.cpp
  identify/Known.cpp
  identify/Repeats.cpp
  identify/Traits.cpp
  identify/Underlying.cpp
  reduce/Attempts.cpp
  reduce/Edits.cpp
  reduce/IrShrinker.cpp
  reduce/LlvmBranchEdits.cpp
  reduce/LlvmEditor.cpp
  reduce/LlvmEdits.cpp
  reduce/LlvmMutations.cpp
  reduce/LlvmPlainEdits.cpp
  reduce/MlirEditor.cpp
  reduce/Shrink.cpp
  write/BugReport.cpp
  write/Exhibit.cpp
  write/Finding.cpp
  write/FindingJson.cpp
  write/HostCaller.cpp
  write/Reproducer.cpp)
target_link_libraries(lanecheck-triage PUBLIC lanecheck-check lanecheck-generators
  PRIVATE lanecheck-process MLIR)
