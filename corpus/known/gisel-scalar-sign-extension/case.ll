; lanecheck: --target gfx942 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-input: a@0=0
; lanecheck-found: wrong-code
define i120 @f0(i32 %a) {
  %w = sext i32 %a to i120
  %r = call i120 @llvm.smin.i120(i120 -7, i120 %w)
  ret i120 %r
}
