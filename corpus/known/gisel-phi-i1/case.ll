; lanecheck: --target gfx942 --strategy native --block 1 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define amdgpu_kernel void @f0(ptr addrspace(1) %out, float %x) {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %seen = phi i1 [ false, %0 ], [ %p, %loop ]
  %p = fcmp olt float %x, 1.000000e+00
  %next = add i32 %i, 1
  %ends = icmp eq i32 %next, 2
  br i1 %ends, label %done, label %loop
done:
  store i1 %seen, ptr addrspace(1) %out, align 1
  ret void
}
