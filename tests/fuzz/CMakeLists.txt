# NAME-fuzzer, and its seeds in NAME-seeds: seed.ll compiled for each chip at two levels.
function(lanecheck_fuzzer name triple)
  configure_file(seed.ll ${name}-seed.ll)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name}-seeds)
  foreach(chip ${ARGN})
    foreach(level O0 O2)
      set(seed ${name}-seeds/${chip}-${level})
      add_custom_command(OUTPUT ${seed}
        COMMAND ${LLVM_TOOLS_BINARY_DIR}/llc -mtriple=${triple} -mcpu=${chip} -${level}
                -asm-verbose=false ${name}-seed.ll -o ${seed}
        DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${name}-seed.ll)
      list(APPEND seeds ${seed})
    endforeach()
  endforeach()

  add_executable(${name}-fuzzer AssemblyFuzzer.cpp ${seeds})
  list(JOIN ARGN "," chips)
  target_compile_definitions(${name}-fuzzer PRIVATE LANECHECK_FUZZ_TARGETS="${chips}")
  target_link_libraries(${name}-fuzzer PRIVATE lanecheck-machine)
  target_link_options(${name}-fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name}-fuzzer PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

set(KERNEL ptx_kernel)
set(THREAD_ID @llvm.nvvm.read.ptx.sreg.tid.x)
set(EXCHANGE "@llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %total, i32 4, i32 31)")
set(BARRIER "@llvm.nvvm.barrier.cta.sync.all(i32 0)")
lanecheck_fuzzer(ptx nvptx64-nvidia-cuda sm_100)

set(KERNEL amdgpu_kernel)
set(THREAD_ID @llvm.amdgcn.workitem.id.x)
set(EXCHANGE "@llvm.amdgcn.update.dpp.i32(i32 0, i32 %total, i32 276, i32 15, i32 15, i1 false)")
set(BARRIER "@llvm.amdgcn.s.barrier()")
lanecheck_fuzzer(amdgcn amdgcn-amd-amdhsa gfx942 gfx1201)
