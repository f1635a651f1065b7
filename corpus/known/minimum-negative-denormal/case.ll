; lanecheck: --target sm_60 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0]@19=-5.9604645e-08
; lanecheck-found: wrong-code
define half @f0(<2 x half> %in) #0 {
  %r = call half @llvm.vector.reduce.fminimum.v2f16(<2 x half> %in)
  ret half %r
}
attributes #0 = { "denormal-fp-math"="preserve-sign" }
