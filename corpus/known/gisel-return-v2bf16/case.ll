; lanecheck: --target gfx1030 --strategy native --block 32 --opt 2 --isel global --backend-only
; lanecheck-found: wrong-code
define <2 x bfloat> @f0() {
  ret <2 x bfloat> splat (bfloat 0xR40C0)
}
