; lanecheck: --target gfx90a --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: arg1@7..63=1 arg1@0=1 arg1@1=1 arg1@2=1 arg1@3=1 arg1@4=1 arg1@5=1 arg0@6=-2 arg1@6=3
; lanecheck-found: wrong-code
define i24 @f0(i24 %0, i32 %1) {
  %3 = trunc i32 %1 to i24
  %4 = urem i24 %0, %3
  ret i24 %4
}
