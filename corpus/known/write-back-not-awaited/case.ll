; lanecheck: --target gfx942 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-found: race
define void @f(ptr addrspace(1) %p) {
  store atomic i32 1, ptr addrspace(1) %p syncscope("agent") release, align 4
  ret void
}
