; lanecheck: --target gfx1100:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: late_i16_b@1..63=1 late_i16_a@0=-32768 late_i16_b@0=-1
; lanecheck-found: wrong-code
define i32 @f0(i16 %late_i16_a, i16 %late_i16_b) {
  %t6 = sext i16 %late_i16_a to i32
  %t7 = sext i16 %late_i16_b to i32
  %t9 = sdiv i32 %t6, %t7
  ret i32 %t9
}
