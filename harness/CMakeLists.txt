add_subdirectory(process)
add_subdirectory(solver)
add_subdirectory(support)
add_subdirectory(check)
add_subdirectory(triage)
add_subdirectory(campaign)
add_subdirectory(report)
# Links once the judge, machine, reference, toolchain and generators libraries are all there.
add_subdirectory(cli EXCLUDE_FROM_ALL)
