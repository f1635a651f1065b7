add_library(random-terms RandomTerms.cpp)
target_link_libraries(random-terms PUBLIC lanecheck-terms)

lanecheck_test(terms SOURCES AllowedTest.cpp BuilderTest.cpp ElementaryTest.cpp EvaluatorTest.cpp
  LIBRARIES random-terms)
