; lanecheck: --target gfx1100 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in@0=1
; lanecheck-found: wrong-code
define i32 @f0(i32 %in) convergent {
  %s2 = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %in, i32 354, i32 15, i32 15, i1 true)
  %t2 = sub i32 %in, %s2
  ret i32 %t2
}
