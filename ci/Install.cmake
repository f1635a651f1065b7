# The install tree, and the Debian package of it. Programs find each other and their data relative
# to their own place (`installedPath`), so the build tree has the same layout, and both may move.

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/lanecheck)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/corpus ${PROJECT_BINARY_DIR}/share/lanecheck/corpus SYMBOLIC)

install(TARGETS lanecheck lanecheck-run lanecheck-worker lanecheck-z3 DESTINATION bin)
# All that `cmake --install` needs.
add_custom_target(programs)
add_dependencies(programs lanecheck)
if(TARGET lanecheck-fuzzer)
  add_dependencies(programs lanecheck-fuzzer)
endif()
install(DIRECTORY corpus docs DESTINATION share/lanecheck USE_SOURCE_PERMISSIONS)
install(FILES README.md LICENSE DESTINATION share/lanecheck)
install(FILES CHANGELOG.md DESTINATION share/lanecheck OPTIONAL)
# The worker's sources.
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/lanecheck DESTINATION share PATTERN corpus EXCLUDE)
install(FILES LICENSE DESTINATION share/doc/lanecheck RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The lanecheck project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds miscompiled GPU reductions in LLVM and MLIR")
set(CPACK_PACKAGE_DESCRIPTION "\
lanecheck generates reduction IR, lowers it for NVPTX and AMDGPU, and executes
the assembly on the CPU. It proves the result right for every input, or gives
an input on which it is wrong.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Besides the libraries: `gate` and `--llvm` build a worker, with the compiler that built lanecheck.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  string(REGEX MATCH "^[0-9]+" compiler_major ${CMAKE_CXX_COMPILER_VERSION})
  set(compiler_package clang-${compiler_major})
else()
  set(compiler_package g++)
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${compiler_package}, cmake, libzstd-dev, ninja-build, zlib1g-dev")
# The stock tools that a finding's script runs, and the tree that `gate --base` most often names.
set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libmlir-${llvm}-dev, llvm-${llvm}-dev, mlir-${llvm}-tools")
include(CPack)
