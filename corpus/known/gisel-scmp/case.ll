; lanecheck: --target gfx900 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define i32 @f0(i32 %0) {
  %2 = call i32 @llvm.scmp.i32.i32(i32 %0, i32 0)
  ret i32 %2
}
