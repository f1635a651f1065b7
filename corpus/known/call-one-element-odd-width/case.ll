; lanecheck: --target gfx1030:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define internal i42 @f0_callee0(<1 x i42> %t1) noinline {
entry:
  %r = call i42 @llvm.vector.reduce.add.v1i42(<1 x i42> %t1)
  ret i42 %r
}
define <1 x i64> @f0(<1 x i64> %v1) {
  %t1 = trunc <1 x i64> %v1 to <1 x i42>
  %called = call i42 @f0_callee0(<1 x i42> %t1)
  ret <1 x i64> %v1
}
