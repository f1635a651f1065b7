; lanecheck: --target gfx1030 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0]@0=0
; lanecheck-found: wrong-code
define <2 x i32> @f0(<2 x i32> %in) {
  %t = or <2 x i32> %in, <i32 64, i32 -1>
  ret <2 x i32> %t
}
