lanecheck_test(generators
  SOURCES RandomBatchTest.cpp RecipeTest.cpp SweepTest.cpp
  LIBRARIES lanecheck-generators)
