lanecheck_test(judge SOURCES InputTextTest.cpp JudgeTest.cpp NormalFormTest.cpp RulesTest.cpp SmtTest.cpp
  LIBRARIES random-terms lanecheck-judge lanecheck-solver)
