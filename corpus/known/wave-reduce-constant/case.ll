; lanecheck: --target gfx942 --strategy native --block 64 --opt 2 --isel dag
; lanecheck-found: wrong-code
target triple = "amdgcn-amd-amdhsa"

define i32 @f0() convergent {
  %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 3, i32 0)
  ret i32 %r
}
