; lanecheck: --target sm_100a --strategy native --block 32 --opt 2 --isel dag
; lanecheck-input: in@19=1.825478e+26 in1@19=-337641472
; lanecheck-found: wrong-code
define half @f0(bfloat %in, bfloat %in1) {
  %t = fpext bfloat %in to float
  %t1 = fpext bfloat %in1 to float
  %t2 = fadd float %t, %t1
  %t3 = fptrunc float %t2 to half
  ret half %t3
}
