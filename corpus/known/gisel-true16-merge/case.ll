; lanecheck: --target gfx1100 --strategy native --block 32 --opt 2 --isel global
; lanecheck-found: crash
target triple = "amdgcn-amd-amdhsa"

define i1 @f0(<17 x i1> %in) {
  %r = call i1 @llvm.vector.reduce.add.v17i1(<17 x i1> %in)
  ret i1 %r
}
