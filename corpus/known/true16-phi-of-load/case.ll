; lanecheck: --target gfx1150 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0]=1 t=1
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr %in, ptr addrspace(1) %out, i1 %t, half %v2) {
entry:
  br i1 %t, label %then, label %join
then:
  %v1 = load <1 x half>, ptr %in, align 2
  %r = extractelement <1 x half> %v1, i32 0
  br label %join
join:
  %merged = phi half [ %r, %then ], [ 0xH8000, %entry ]
  %t1 = call half @llvm.copysign.f16(half %merged, half %v2)
  store half %t1, ptr addrspace(1) %out, align 2
  ret void
}
