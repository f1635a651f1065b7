lanecheck_test(ptx
  SOURCES ArithmeticTest.cpp ControlTest.cpp MemoryTest.cpp ParserTest.cpp Snippet.cpp WarpTest.cpp
  LIBRARIES lanecheck-ptx)
