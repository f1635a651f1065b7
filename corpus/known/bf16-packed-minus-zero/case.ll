; lanecheck: --target gfx906 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: arg0[0]@0=0
; lanecheck-found: wrong-code
define <2 x bfloat> @f0(<2 x bfloat> %0) {
  %2 = insertelement <2 x bfloat> %0, bfloat 0xR3F80, i32 0
  %3 = call <2 x bfloat> @llvm.minnum.v2bf16(<2 x bfloat> %2, <2 x bfloat> splat (bfloat 0xR8000))
  ret <2 x bfloat> %3
}
