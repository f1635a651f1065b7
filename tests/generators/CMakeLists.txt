lanecheck_test(generators
  SOURCES ExpressionTest.cpp MemoryTest.cpp MutateTest.cpp ProgramTest.cpp RandomBatchTest.cpp
    RecipeTest.cpp SweepTest.cpp TritonTest.cpp
  LIBRARIES lanecheck-check lanecheck-generators)
