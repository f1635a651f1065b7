; lanecheck: --target gfx900 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: a@3=-2.3262147037424028e+100
; lanecheck-found: wrong-code
define double @f(double %a) "denormal-fp-math"="preserve-sign" {
  %r = fmul double %a, 4.940660e-324
  ret double %r
}
