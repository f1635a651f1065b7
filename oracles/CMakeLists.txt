add_subdirectory(config)
add_subdirectory(terms)
add_subdirectory(simt)
add_subdirectory(judge)
