; lanecheck: --target gfx1201:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define <17 x i32> @f0(<17 x i32> %0) #1 {
  %2 = call <17 x i32> @llvm.amdgcn.readfirstlane.v17i32(<17 x i32> %0)
  ret <17 x i32> %2
}
attributes #1 = { convergent }
