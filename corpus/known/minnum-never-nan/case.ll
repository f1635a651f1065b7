; lanecheck: --target gfx90a --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: s[1]@6=0x7F81
; lanecheck-found: wrong-code
define <1 x bfloat> @f0(<1 x bfloat> %s2, <2 x bfloat> %s) {
  %t = call <2 x bfloat> @llvm.minnum.v2bf16(<2 x bfloat> %s, <2 x bfloat> zeroinitializer)
  %s3 = shufflevector <2 x bfloat> %t, <2 x bfloat> poison, <1 x i32> <i32 1>
  %t1 = call <1 x bfloat> @llvm.minimumnum.v1bf16(<1 x bfloat> %s2, <1 x bfloat> %s3)
  ret <1 x bfloat> %t1
}
