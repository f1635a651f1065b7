; lanecheck: --target gfx1100 --strategy native --block 32 --opt 2 --isel global
; lanecheck-found: crash
target triple = "amdgcn-amd-amdhsa"

define i1 @f0(<33 x i1> %in) {
  %r = call i1 @llvm.vector.reduce.add.v33i1(<33 x i1> %in)
  %t = add i1 true, %r
  ret i1 %t
}
