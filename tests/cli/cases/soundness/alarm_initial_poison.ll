@cells = internal addrspace(3) global [4 x float] poison, align 16

define ptx_kernel void @unwritten(ptr addrspace(1) %out) {
  %cell = load float, ptr addrspace(3) @cells
  store float %cell, ptr addrspace(1) %out
  ret void
}
