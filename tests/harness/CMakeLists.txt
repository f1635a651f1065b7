lanecheck_test(harness
  SOURCES
    BrokenAssemblyTest.cpp
    CaseOptionsTest.cpp
    GuideTest.cpp
    PipelineTest.cpp
    ReportTest.cpp
    ScheduleTest.cpp
  LIBRARIES lanecheck-report)
