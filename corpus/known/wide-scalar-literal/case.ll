; lanecheck: --target gfx950 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-found: invalid
define amdgpu_kernel void @f0(ptr addrspace(1) %0, i1 %1, <4 x double> %2) {
  br i1 %1, label %4, label %6
4:
  %5 = fadd <4 x double> %2, <double 3.000000e+00, double poison, double poison, double poison>
  br label %6
6:
  %7 = phi <4 x double> [ %5, %4 ], [ splat (double 3.000000e+00), %3 ]
  store <4 x double> %7, ptr addrspace(1) %0, align 32
  ret void
}
