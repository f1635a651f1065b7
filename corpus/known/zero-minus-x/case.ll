; lanecheck: --target gfx1100 --strategy native --block 1 --opt 2 --isel dag
; lanecheck-input: in[0]=0
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr %in, ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %t1, %loop ]
  %carried = phi float [ 0.000000e+00, %entry ], [ %t, %loop ]
  %v = load float, ptr %in, align 4
  %t = fsub float %carried, %v
  %t1 = add i32 %i, 1
  %p = icmp ult i32 %t1, 2
  br i1 %p, label %loop, label %done
done:
  store float %t, ptr addrspace(1) %out, align 4
  ret void
}
