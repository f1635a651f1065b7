define amdgpu_kernel void @f0(ptr addrspace(1) %cell, float %v, float %v1) {
  %old = atomicrmw fsub ptr addrspace(1) %cell, float %v syncscope("agent") monotonic, align 4
  %old1 = atomicrmw fsub ptr addrspace(1) %cell, float %v1 syncscope("agent") monotonic, align 4
  ret void
}
