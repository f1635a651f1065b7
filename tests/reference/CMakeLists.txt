lanecheck_test(reference
  SOURCES FilesTest.cpp Interpreted.cpp LanesTest.cpp LlvmIrTest.cpp MlirTest.cpp
  LIBRARIES lanecheck-reference)
