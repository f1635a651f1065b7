; lanecheck: --target sm_80 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in[1]@11=-9.1835e-41
; lanecheck-found: wrong-code
define bfloat @f0(<2 x bfloat> %in) #0 {
  %r = call bfloat @llvm.vector.reduce.fadd.v2bf16(bfloat 0xR8000, <2 x bfloat> %in)
  ret bfloat %r
}
attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
