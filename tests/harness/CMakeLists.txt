lanecheck_test(harness
  SOURCES
    BrokenAssemblyTest.cpp
    CaseOptionsTest.cpp
    GuideTest.cpp
    FaultyCodeTest.cpp
    PipelineTest.cpp
    ReportTest.cpp
    ScheduleTest.cpp
  LIBRARIES lanecheck-report)
