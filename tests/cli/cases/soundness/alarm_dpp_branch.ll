define amdgpu_kernel void @f0(ptr addrspace(1) %leak, i1 %t10) convergent {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %t4, %loop ]
  %carried = phi i32 [ 3, %entry ], [ %t2, %loop ]
  %s = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %carried, i32 353, i32 15, i32 15, i1 true)
  %t2 = or i32 %carried, %s
  %t4 = add i32 %i, 1
  %p = icmp ult i32 %t4, 3
  br i1 %p, label %loop, label %done
done:
  br i1 %t10, label %then, label %join
then:
  store i32 0, ptr addrspace(1) %leak, align 4
  br label %join
join:
  ret void
}
