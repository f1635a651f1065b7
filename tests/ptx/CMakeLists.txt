lanecheck_test(ptx
  SOURCES ArithmeticTest.cpp ControlTest.cpp MemoryTest.cpp ParserTest.cpp PromiseTest.cpp
    Snippet.cpp WarpTest.cpp
  LIBRARIES lanecheck-ptx)
