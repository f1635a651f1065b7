; lanecheck: --target gfx1201 --strategy native --block 32 --opt 2 --isel global --backend-only
; lanecheck-input: in[0]@0=0
; lanecheck-found: wrong-code
define i32 @f0(<2 x i32> %in) {
  %t = select <2 x i1> <i1 false, i1 true>, <2 x i32> %in, <2 x i32> splat (i32 -1)
  %r = call i32 @llvm.vector.reduce.or.v2i32(<2 x i32> %t)
  ret i32 %r
}
