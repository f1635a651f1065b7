; lanecheck: --target gfx1150 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: late_i64_a@0=2143289343
; lanecheck-found: wrong-code
define bfloat @f0(i32 %late_i64_a) {
  %t2 = sitofp i32 %late_i64_a to bfloat
  ret bfloat %t2
}
