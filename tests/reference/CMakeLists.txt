lanecheck_test(reference
  SOURCES DenormalTest.cpp FastMathTest.cpp FilesTest.cpp Interpreted.cpp LanesTest.cpp
    LlvmIrTest.cpp MlirTest.cpp UncheckedTest.cpp
  LIBRARIES lanecheck-reference)
