; lanecheck: --target gfx1100 --strategy native --block 1 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define amdgpu_kernel void @f0(<3 x i32> %0, ptr addrspace(1) %1) {
  %3 = trunc <3 x i32> %0 to <3 x i24>
  br label %4
4:
  %5 = phi <3 x i24> [ splat (i24 3), %2 ], [ %7, %4 ]
  %6 = phi i32 [ 0, %2 ], [ %8, %4 ]
  %7 = add <3 x i24> %3, %5
  %8 = add i32 %6, 1
  %exitcond.not = icmp eq i32 %8, 3
  br i1 %exitcond.not, label %9, label %4
9:
  %10 = zext <3 x i24> %7 to <3 x i32>
  store <3 x i32> %10, ptr addrspace(1) %1, align 16
  ret void
}
