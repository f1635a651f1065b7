; lanecheck: --target gfx1100 --strategy native --block 1 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define internal half @f0_callee0(ptr addrspace(1) %leak, i32 %x, <1 x half> %t) #0 {
entry:
  ret half poison
}
define amdgpu_kernel void @f0(ptr %in, ptr addrspace(1) %leak) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %v = load <1 x double>, ptr %in, align 16
  %t = fptrunc <1 x double> %v to <1 x half>
  %called = call half @f0_callee0(ptr addrspace(1) %leak, i32 %x, <1 x half> %t)
  ret void
}
attributes #0 = { noinline "target-cpu"="gfx1100" "target-features"="+wavefrontsize32" }
