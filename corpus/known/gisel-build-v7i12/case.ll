; lanecheck: --target gfx90a --strategy native --block 1 --opt 2 --isel global --backend-only
; lanecheck-input: wide[6]=7
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr %0, <7 x i32> %wide) {
  br label %2
2:
  %isFirst = phi i1 [ false, %2 ], [ true, %1 ]
  %3 = phi <7 x i12> [ %4, %2 ], [ zeroinitializer, %1 ]
  %4 = trunc <7 x i32> %wide to <7 x i12>
  br i1 %isFirst, label %2, label %5
5:
  %6 = zext <7 x i12> %3 to <7 x i32>
  store <7 x i32> %6, ptr %0
  ret void
}
