add_library(lanecheck-triage
  Attempts.cpp Blame.cpp Cause.cpp Edits.cpp Finding.cpp IrShrinker.cpp Known.cpp
  LlvmBranchEdits.cpp LlvmEditor.cpp LlvmEdits.cpp LlvmMutations.cpp LlvmPlainEdits.cpp
  MlirEditor.cpp Repeats.cpp Replay.cpp Shrink.cpp Traits.cpp Triage.cpp Underlying.cpp)
target_link_libraries(lanecheck-triage PUBLIC lanecheck-check lanecheck-generators
  PRIVATE lanecheck-process MLIR)
