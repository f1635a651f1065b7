add_library(lanecheck-terms
  Allowed.cpp AnyOrderBounds.cpp Apply.cpp BitLevel.cpp BuildBits.cpp BuildFloats.cpp
  BuildIntegers.cpp Combiner.cpp DecisionDiagrams.cpp Elementary.cpp Evaluator.cpp Exponents.cpp Implication.cpp
  Intervals.cpp MemoryBudget.cpp Polynomial.cpp Ranges.cpp Term.cpp TermPool.cpp Type.cpp Walk.cpp)
target_link_libraries(lanecheck-terms PUBLIC LLVM)
