; lanecheck: --target gfx90a --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define amdgpu_kernel void @f0(ptr addrspace(1) %any4, i1 %any, i64 %any2) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = alloca [2 x [8 x i32]], align 16, addrspace(5)
  %at3 = getelementptr [8 x i32], ptr addrspace(5) %own, i32 %x
  br label %loop
loop:
  %isFirst = phi i1 [ false, %loop ], [ %any, %0 ]
  store <8 x i32> splat (i32 2), ptr addrspace(5) %at3, align 16
  %v1 = load <8 x i32>, ptr addrspace(5) %at3, align 16
  %r = extractelement <8 x i32> %v1, i64 %any2
  br i1 %isFirst, label %loop, label %done
done:
  store i32 %r, ptr addrspace(1) %any4, align 4
  ret void
}
