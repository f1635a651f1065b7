define i32 @quotient(i16 %dividend, i16 %divisor) {
  %a = sext i16 %dividend to i32
  %b = sext i16 %divisor to i32
  %q = sdiv i32 %a, %b
  ret i32 %q
}
