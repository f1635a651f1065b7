add_library(lanecheck-triage
  ParseMlir.cpp Triage.cpp
  blame/Blame.cpp blame/Replay.cpp
  identify/Cure.cpp identify/FaultKey.cpp identify/LlvmIngredients.cpp identify/Message.cpp
  identify/Migration.cpp identify/MlirIngredients.cpp identify/Recognition.cpp identify/Repeats.cpp
  identify/SavedFinding.cpp
  reduce/Attempts.cpp reduce/IrShrinker.cpp reduce/LlvmEditor.cpp reduce/LlvmEdits.cpp
  reduce/LlvmRetype.cpp reduce/MlirEditor.cpp reduce/Shrink.cpp
  write/BugReport.cpp write/Exhibit.cpp write/Finding.cpp write/FindingJson.cpp write/HostCaller.cpp
  write/Reproducer.cpp write/TritonReproducer.cpp)
target_link_libraries(lanecheck-triage PUBLIC lanecheck-check lanecheck-generators
  PRIVATE lanecheck-process MLIR)

foreach(script reproduce.py test_kernel.py)
  configure_file(write/triton/${script} ${PROJECT_BINARY_DIR}/share/lanecheck/triton/${script} COPYONLY)
endforeach()
