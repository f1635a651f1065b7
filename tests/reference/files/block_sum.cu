// The source of cuda_O0.ll and hip_O2.ll. It needs no vendor headers:
//   clang -x cuda --cuda-device-only -nogpuinc -nogpulib --offload-arch=sm_90 -O0 -S -emit-llvm
//   clang -x hip --cuda-device-only -nogpuinc -nogpulib --offload-arch=gfx942 -O2 -S -emit-llvm

#ifdef __HIP__
#define THREAD __builtin_amdgcn_workitem_id_x()
#define THREADS __builtin_amdgcn_workgroup_size_x()
#define WAVE 64
#define SWAP(value, distance) __builtin_amdgcn_ds_bpermute((THREAD ^ (distance)) * 4, value)
#define BARRIER()                                                                                  \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(),            \
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#else
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define THREADS __nvvm_read_ptx_sreg_ntid_x()
#define WAVE 32
#define SWAP(value, distance) __nvvm_shfl_sync_bfly_i32(~0U, value, distance, 31)
#define BARRIER() __syncthreads()
#endif

template <typename T>
__attribute__((device)) T waveSum(T value) {
  for (int distance = WAVE / 2; distance > 0; distance /= 2)
    value += SWAP(value, distance);
  return value;
}

__attribute__((global)) void blockSum(const unsigned *in, unsigned *out) {
  __attribute__((shared)) unsigned partial[32];
  unsigned sum = waveSum(in[THREAD]);
  if (THREAD % WAVE == 0)
    partial[THREAD / WAVE] = sum;
  BARRIER();
  if (THREAD >= WAVE)
    return;
  sum = waveSum(THREAD < THREADS / WAVE ? partial[THREAD] : 0);
  if (THREAD == 0)
    *out = sum;
}
