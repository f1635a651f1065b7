; lanecheck: --target sm_70 --strategy native --block 32 --opt 2 --isel dag
; lanecheck-input: in@11=-9.1835e-41
; lanecheck-found: wrong-code
define double @f0(bfloat %in) "denormal-fp-math-f32"="preserve-sign" {
  %t = fpext bfloat %in to float
  %t2 = fpext float %t to double
  ret double %t2
}
