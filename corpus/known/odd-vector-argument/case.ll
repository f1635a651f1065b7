; lanecheck: --target gfx1201 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: v[0]@1=-135916520351971
; lanecheck-found: wrong-code
define i48 @f0(<1 x i48> %v) {
  %e = extractelement <1 x i48> %v, i32 0
  ret i48 %e
}
