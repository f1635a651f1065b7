add_library(lanecheck-terms
  Allowed.cpp AnyOrderBounds.cpp Apply.cpp BuildBits.cpp BuildFloats.cpp BuildIntegers.cpp
  DecisionDiagrams.cpp Evaluator.cpp Implication.cpp Term.cpp TermPool.cpp Type.cpp Walk.cpp)
target_link_libraries(lanecheck-terms PUBLIC LLVM)
