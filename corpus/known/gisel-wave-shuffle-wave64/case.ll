; lanecheck: --target gfx1150:wave64 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-input: lane1@36=74 in@42=1
; lanecheck-found: wrong-code
define i32 @f0(i32 %in, i32 %lane1) #1 {
  %s = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %in, i32 %lane1)
  ret i32 %s
}
attributes #1 = { convergent }
