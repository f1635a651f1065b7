add_library(lanecheck-explain
  Departure.cpp Diagram.cpp ExecutedCode.cpp Explanation.cpp Flow.cpp Folds.cpp ReductionShape.cpp
  Trace.cpp ValueTrail.cpp)
target_link_libraries(lanecheck-explain PUBLIC lanecheck-judge)
