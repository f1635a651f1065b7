; lanecheck: --target gfx900 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f0(ptr %in, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr [5 x half], ptr %in, i32 %x
  %v = load <5 x half>, ptr %at, align 2
  %t = fpext <5 x half> %v to <5 x float>
  %r = call float @llvm.vector.reduce.fminimum.v5f32(<5 x float> %t)
  %at1 = getelementptr float, ptr addrspace(1) %out, i32 %x
  store float %r, ptr addrspace(1) %at1, align 4
  ret void
}
