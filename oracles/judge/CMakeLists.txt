add_library(lanecheck-judge
  AtomicOrder.cpp Comparison.cpp Counterexample.cpp HostileInputs.cpp InputText.cpp Judge.cpp
  Refuter.cpp Replay.cpp)
target_link_libraries(lanecheck-judge PUBLIC lanecheck-simt)
