add_library(lanecheck-simt
  Frames.cpp
  FloatAtomics.cpp Launch.cpp LoopProbe.cpp Memory.cpp Ordering.cpp Outputs.cpp Overreach.cpp
  Paths.cpp Races.cpp ReadOnlyCache.cpp Run.cpp StrictLoads.cpp Synchronisation.cpp Variables.cpp)
target_link_libraries(lanecheck-simt PUBLIC lanecheck-config lanecheck-terms)
