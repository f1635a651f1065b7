lanecheck_test(generators
  SOURCES MutateTest.cpp ProgramTest.cpp RandomBatchTest.cpp RecipeTest.cpp SweepTest.cpp
  LIBRARIES lanecheck-check lanecheck-generators)
