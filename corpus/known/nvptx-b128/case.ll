; lanecheck: --target sm_60 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: invalid by ptxas
define i104 @f0(i104 %r) {
  ret i104 %r
}
