; lanecheck: --target gfx90a --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define amdgpu_kernel void @f0(ptr addrspace(1) %out, <8 x i32> %v) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = alloca [2 x [8 x i32]], align 16, addrspace(5)
  br label %loop
loop:
  %isFirst = phi i1 [ false, %loop ], [ true, %0 ]
  %carried = phi i32 [ 3, %0 ], [ %t1, %loop ]
  store <8 x i32> %v, ptr addrspace(5) %own, align 16
  %at3 = getelementptr [8 x i32], ptr addrspace(5) %own, i32 %x
  %v1 = load <8 x i32>, ptr addrspace(5) %at3, align 16
  %r = extractelement <8 x i32> %v1, i64 7
  %t1 = add i32 %carried, %r
  br i1 %isFirst, label %loop, label %done
done:
  store i32 %t1, ptr addrspace(1) %out, align 4
  ret void
}
