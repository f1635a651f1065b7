; lanecheck: --target gfx1030:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define i32 @f0(i32 %in) #1 {
  %s = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %in, i32 -1)
  ret i32 %s
}
attributes #1 = { convergent }
