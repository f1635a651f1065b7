; lanecheck: --target gfx90a --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-input: p1@9=1
; lanecheck-found: wrong-code
define i32 @f0(<2 x i32> %v, <2 x i32> %v1, i1 %p, i1 %p1) {
  br i1 %p, label %then, label %join
then:
  %t1 = add <2 x i32> %v, <i32 2147483647, i32 0>
  %r = extractelement <2 x i32> %t1, i32 0
  br label %join
join:
  %merged = phi i32 [ %r, %then ], [ 2147483647, %0 ]
  %t4 = call <2 x i32> @llvm.umax.v2i32(<2 x i32> %v1, <2 x i32> <i32 2147483647, i32 0>)
  %t5 = call <2 x i32> @llvm.umin.v2i32(<2 x i32> %t4, <2 x i32> <i32 2147483647, i32 200>)
  %r1 = extractelement <2 x i32> %t5, i32 0
  %1 = select i1 %p1, i32 %r1, i32 %merged
  ret i32 %1
}
