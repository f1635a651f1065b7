; lanecheck: --target gfx1100 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: invalid
define i128 @f0(<2 x i128> %in) {
  %t = or <2 x i128> %in, <i128 -1, i128 170141183460469231731687303715884105727>
  %r = call i128 @llvm.vector.reduce.add.v2i128(<2 x i128> %t)
  ret i128 %r
}
