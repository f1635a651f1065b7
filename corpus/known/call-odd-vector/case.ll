; lanecheck: --target gfx900 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define internal i71 @f0_callee0(<1 x i71> %t1) noinline {
entry:
  %r = call i71 @llvm.vector.reduce.add.v1i71(<1 x i71> %t1)
  ret i71 %r
}
define <1 x i128> @f0(<1 x i128> %v1) {
  %t1 = trunc <1 x i128> %v1 to <1 x i71>
  %called = call i71 @f0_callee0(<1 x i71> %t1)
  ret <1 x i128> %v1
}
