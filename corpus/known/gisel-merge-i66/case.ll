; lanecheck: --target gfx906 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define i66 @f0(<3 x i32> %in, <3 x i32> %other) {
  %s = shufflevector <3 x i32> %in, <3 x i32> poison, <3 x i32> <i32 0, i32 2, i32 2>
  %t = zext <3 x i32> %s to <3 x i66>
  %t1 = zext <3 x i32> %other to <3 x i66>
  %t2 = call <3 x i66> @llvm.umax(<3 x i66> %t, <3 x i66> %t1)
  %r = call i66 @llvm.vector.reduce.add(<3 x i66> %t2)
  ret i66 %r
}
