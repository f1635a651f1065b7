; lanecheck: --target gfx1201:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define <1 x i32> @f0(<1 x i32> %0) #1 {
  %2 = call <1 x i32> @llvm.amdgcn.readlane.v1i32(<1 x i32> %0, i32 1)
  ret <1 x i32> %2
}
attributes #1 = { convergent }
