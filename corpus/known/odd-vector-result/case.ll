; lanecheck: --target gfx1201:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: t1[0]@1=7899633502887486479
; lanecheck-found: wrong-code
define internal <2 x i33> @f0_callee0(<2 x i64> %t1) noinline {
entry:
  %t2 = trunc <2 x i64> %t1 to <2 x i33>
  ret <2 x i33> %t2
}
define <2 x i64> @f0(<2 x i64> %t1) {
  %called = call <2 x i33> @f0_callee0(<2 x i64> %t1)
  %t6 = zext <2 x i33> %called to <2 x i64>
  ret <2 x i64> %t6
}
