; lanecheck: --target gfx942 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define i128 @f0(i64 %a, i64 %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %r = mul i128 %x, %y
  ret i128 %r
}
