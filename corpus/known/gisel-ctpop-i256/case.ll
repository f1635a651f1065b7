; lanecheck: --target gfx1201 --strategy native --block 32 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define i256 @f0(i256 %0) {
  %2 = call i256 @llvm.ctpop.i256(i256 %0)
  ret i256 %2
}
