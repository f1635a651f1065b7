// The source of opencl_O2.ll:
//   clang -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O2 -S -emit-llvm

kernel void blockSum(global const uint *in, global uint *out) {
  local uint partial[256];
  size_t thread = get_local_id(0);
  partial[thread] = in[get_global_id(0)];
  for (size_t distance = get_local_size(0) / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread < distance)
      partial[thread] += partial[thread + distance];
  }
  if (thread == 0)
    out[get_group_id(0)] = partial[0];
}
