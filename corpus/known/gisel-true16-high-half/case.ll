; lanecheck: --target gfx1100 --strategy native --block 1 --opt 2 --isel global
; lanecheck-input: in[3]=4
; lanecheck-found: wrong-code
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f0(ptr %in, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr [4 x i16], ptr %in, i32 %x
  %v = load <4 x i16>, ptr %at, align 8
  %r = call i16 @llvm.vector.reduce.add.v4i16(<4 x i16> %v)
  %at1 = getelementptr i16, ptr addrspace(1) %out, i32 %x
  store i16 %r, ptr addrspace(1) %at1, align 2
  ret void
}
