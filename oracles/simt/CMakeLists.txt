add_library(lanecheck-simt
  Launch.cpp LoopProbe.cpp Memory.cpp Ordering.cpp Outputs.cpp Paths.cpp Races.cpp Run.cpp StrictLoads.cpp)
target_link_libraries(lanecheck-simt PUBLIC lanecheck-config lanecheck-terms)
