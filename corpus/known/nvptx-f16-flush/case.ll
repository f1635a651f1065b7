; lanecheck: --target sm_90 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in[1]@11=-5.9604645e-08
; lanecheck-found: wrong-code
define half @f0(<2 x half> %in) #0 {
  %r = call half @llvm.vector.reduce.fadd.v2f16(half 0xH8000, <2 x half> %in)
  ret half %r
}
attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
