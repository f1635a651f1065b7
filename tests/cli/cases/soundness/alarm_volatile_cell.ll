define ptx_kernel void @f0(ptr addrspace(1) %cell, ptr %in) {
  %v = load volatile i32, ptr %in, align 4
  %old = atomicrmw add ptr addrspace(1) %cell, i32 %v syncscope("device") monotonic, align 4
  %v.1 = load volatile i32, ptr %in, align 4
  ret void
}
