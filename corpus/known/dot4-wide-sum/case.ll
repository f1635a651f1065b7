; lanecheck: --target gfx1030 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: start@1=-1453224502127470035
; lanecheck-found: wrong-code
define i64 @f0(i8 %a, i8 %b, i8 %c, i8 %d, i64 %start) {
  %wa = zext i8 %a to i64
  %wb = zext i8 %b to i64
  %wc = zext i8 %c to i64
  %wd = zext i8 %d to i64
  %p = mul i64 %wa, %wb
  %q = mul i64 %wc, %wd
  %s = add i64 %p, %start
  %t = add i64 %s, %q
  ret i64 %t
}
