lanecheck_test(generators
  SOURCES MemoryTest.cpp MutateTest.cpp ProgramTest.cpp RandomBatchTest.cpp RecipeTest.cpp SweepTest.cpp
    TritonTest.cpp
  LIBRARIES lanecheck-check lanecheck-generators)
