; lanecheck: --target gfx908 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define i62 @f0(float %in, float %other) {
  %p = fcmp olt float %in, %other
  %t = sext i1 %p to i62
  %t1 = trunc i62 %t to i32
  %t2 = zext i32 %t1 to i62
  %t8 = add i62 %t, %t2
  ret i62 %t8
}
