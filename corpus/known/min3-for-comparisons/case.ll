; lanecheck: --target gfx908 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: in[3]@6=0x7C01
; lanecheck-found: wrong-code
define i1 @f0(<4 x half> %in) {
  %p = fcmp uge <4 x half> %in, splat (half 0xH0001)
  %e = extractelement <4 x i1> %p, i64 0
  %e1 = extractelement <4 x i1> %p, i64 1
  %e3 = extractelement <4 x i1> %p, i64 3
  %t1 = mul i1 %e1, %e3
  %t2 = mul i1 %e, %t1
  ret i1 %t2
}
