; lanecheck: --target sm_80 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: k@11=-9.1835e-41
; lanecheck-found: wrong-code
define bfloat @f0(<1 x bfloat> %in, bfloat %k) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %r = call bfloat @llvm.vector.reduce.fadd.v1bf16(bfloat %k, <1 x bfloat> %in)
  ret bfloat %r
}
