; lanecheck: --target gfx1201:wave64 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define i1 @f0(i64 %r) {
  %pair = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %r, i64 -1)
  %t1 = extractvalue { i64, i1 } %pair, 1
  ret i1 %t1
}
