; lanecheck: --target gfx1030 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in@30=nan
; lanecheck-found: wrong-code
define i32 @f0(float %in) #1 {
  %p = fcmp one float %in, 0x7FF0000000000000
  %lanes = call i32 @llvm.amdgcn.ballot(i1 %p)
  ret i32 %lanes
}
attributes #1 = { convergent }
