add_library(lanecheck-simt
  Aliasing.cpp Arguments.cpp FewValues.cpp LoweredIr.cpp Atomicity.cpp Coverage.cpp FloatAtomics.cpp Frames.cpp Handoffs.cpp Launch.cpp Log.cpp
  LoopProbe.cpp Memory.cpp Ordering.cpp Outputs.cpp Overreach.cpp Paths.cpp Races.cpp
  ReadOnlyCache.cpp Regions.cpp Rereads.cpp Run.cpp StrictLoads.cpp Synchronisation.cpp
  Barriers.cpp BufferResource.cpp CacheScopes.cpp
  Variables.cpp Volatiles.cpp WriteBacks.cpp)
target_link_libraries(lanecheck-simt PUBLIC lanecheck-config lanecheck-terms)
