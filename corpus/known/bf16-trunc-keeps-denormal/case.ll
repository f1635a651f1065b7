; lanecheck: --target sm_100 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0]@0=-1.1754942e-38
; lanecheck-found: wrong-code
define void @f0(ptr %in, ptr %out) "denormal-fp-math"="preserve-sign" {
  %v = load float, ptr %in, align 4
  %t = fptrunc float %v to bfloat
  store bfloat %t, ptr %out, align 2
  ret void
}
