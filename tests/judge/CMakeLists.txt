lanecheck_test(judge SOURCES BitLevelTest.cpp FoldProofTest.cpp
  InputTextTest.cpp JudgeTest.cpp NormalFormTest.cpp
  ProverTest.cpp RulesTest.cpp SmtTest.cpp
  LIBRARIES random-terms lanecheck-judge lanecheck-process lanecheck-reference lanecheck-solver)
