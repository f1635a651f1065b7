define amdgpu_kernel void @lone(ptr addrspace(1) %out, float %x) "denormal-fp-math-f32"="preserve-sign" {
  %sum = call float @llvm.amdgcn.wave.reduce.fadd.f32(float %x, i32 0)
  store float %sum, ptr addrspace(1) %out
  ret void
}
