lanecheck_test(generators
  SOURCES ProgramTest.cpp RandomBatchTest.cpp RecipeTest.cpp SweepTest.cpp
  LIBRARIES lanecheck-check lanecheck-generators)
