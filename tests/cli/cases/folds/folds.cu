// Folds and scans over tuples, for CUDA and HIP without their headers. With -DLOOP each kernel is
// the plain loop that it means. -DFAULT=NAME plants a fault in the parallel form.
#ifndef THREADS
#define THREADS 1024
#endif
#define DEVICE __attribute__((device)) inline
#define SHARED __attribute__((shared))
#define KERNEL extern "C" __attribute__((global)) void
#define IN(T, name) const T *__restrict__ name
#define OUT(T, name) T *__restrict__ name

#ifdef __HIP__
DEVICE int thread() { return __builtin_amdgcn_workitem_id_x(); }
DEVICE int readLane(int value, int lane) {
  int first = __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)) & 32;
  return __builtin_amdgcn_ds_bpermute((first + lane) * 4, value);
}
DEVICE void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#else
DEVICE int thread() { return __nvvm_read_ptx_sreg_tid_x(); }
DEVICE int readLane(int value, int lane) { return __nvvm_shfl_sync_idx_i32(-1, value, lane, 31); }
DEVICE void barrier() { __syncthreads(); }
#endif

enum Fault { none, tie, swapped, carry, keeps_nan, one_tie };
#ifndef FAULT
#define FAULT none
#endif
constexpr int waves = THREADS / 32;

template <class T> DEVICE T shuffle(T value, int lane) {
  struct Words { int at[sizeof(T) / 4]; } words = __builtin_bit_cast(Words, value);
  for (int &word : words.at)
    word = readLane(word, lane & 31);
  return __builtin_bit_cast(T, words);
}

/// Every lane gets the fold of a butterfly, so the combiner must commute.
template <class T> DEVICE T foldLanes(T value, int count) {
  for (int distance = count / 2; distance > 0; distance /= 2)
    value = combine(value, shuffle(value, thread() ^ distance));
  return value;
}

template <class T> DEVICE T foldBlock(T value) {
  SHARED T ofWave[waves];
  value = foldLanes(value, 32);
  if (thread() % 32 == 0)
    ofWave[thread() / 32] = value;
  barrier();
  return foldLanes(ofWave[thread() % waves], waves);
}

template <class T> DEVICE T scanLanes(T value) {
  for (int distance = 1; distance < 32; distance *= 2) {
    T before = shuffle(value, thread() - distance);
    if (thread() % 32 >= distance)
      value = FAULT == swapped && distance == 8 ? combine(value, before) : combine(before, value);
  }
  return value;
}

/// The fold of the threads up to this one, or before it. The first has none before it.
template <class T> DEVICE T scanBlock(T own, bool isExclusive = false) {
  SHARED T ofWave[waves];
  int wave = thread() / 32;
  T value = scanLanes(own);
  if (thread() % 32 == 31)
    ofWave[wave] = value;
  barrier();
  T before = shuffle(scanLanes(ofWave[thread() % 32 % waves]), wave - 1);
  if (isExclusive)
    value = shuffle(value, thread() - 1);
  if (wave == 0 || (FAULT == carry && wave == waves - 1))
    return value;
  return isExclusive && thread() % 32 == 0 ? before : combine(before, value);
}

template <class T> struct Best {
  T value;
  int at;
};
template <class T> DEVICE Best<T> combine(Best<T> a, Best<T> b) {
  bool isWrong = FAULT == tie || (FAULT == one_tie && thread() == THREADS - 96);
  bool takesB = b.value > a.value || (b.value == a.value && isWrong != (b.at < a.at));
  return {takesB ? b.value : a.value, takesB ? b.at : a.at};
}

KERNEL argmax(IN(int, x), OUT(int, y)) {
#ifdef LOOP
  if (thread() != 0)
    return;
  int best = x[0], at = 0;
  for (int i = 1; i < THREADS; ++i)
    if (x[i] > best)
      best = x[i], at = i;
  *y = at;
#else
  Best<int> best = foldBlock(Best<int>{x[thread()], thread()});
  if (thread() == 0)
    *y = best.at;
#endif
}

/// Each thread takes four elements, and skips those that are NaN.
KERNEL argmax_f32(IN(float, x), OUT(float, value), OUT(int, at)) {
  Best<float> best = {-__builtin_inff(), -1};
#ifdef LOOP
  for (int i = 0; i < 4 * THREADS && thread() == 0; ++i)
#else
  for (int i = thread(); i < 4 * THREADS; i += THREADS)
#endif
    if (x[i] > best.value)
      best.value = x[i], best.at = i;
#ifndef LOOP
  if (FAULT == keeps_nan && x[thread()] != x[thread()])
    best.value = x[thread()];
  best = foldBlock(best);
#endif
  if (thread() == 0)
    *value = best.value, *at = best.at;
}

#ifndef LOOP
/// The compiler may fuse the steps that make the elements, and may reorder those of the maximum.
KERNEL scaled_argmax(IN(float, x), float scale, float bias, OUT(float, value), OUT(int, at)) {
  float own = __builtin_fmaxf(x[thread()] * scale + bias, 0);
  Best<float> best = foldBlock(Best<float>{own, thread()});
  if (thread() == 0)
    *value = best.value, *at = best.at;
}
#endif

/// The map from h to `scale * h + offset`.
struct Affine {
  unsigned scale, offset;
};
DEVICE Affine combine(Affine a, Affine b) {
  return {a.scale * b.scale, b.scale * a.offset + b.offset};
}

KERNEL recurrence(IN(unsigned, a), IN(unsigned, b), OUT(unsigned, y)) {
#ifdef LOOP
  unsigned h = 0;
  for (int i = 0; i < THREADS && thread() == 0; ++i)
    y[i] = h = a[i] * h + b[i];
#else
  y[thread()] = scanBlock(Affine{a[thread()], b[thread()]}).offset;
#endif
}

/// From the last element to the first, and from a given start.
KERNEL reverse_recurrence(IN(Affine, x), unsigned h, OUT(unsigned, y)) {
#ifdef LOOP
  for (int i = THREADS - 1; i >= 0 && thread() == 0; --i)
    y[i] = h = x[i].scale * h + x[i].offset;
#else
  int i = THREADS - 1 - thread();
  Affine map = scanBlock(x[i]);
  y[i] = map.scale * h + map.offset;
#endif
}

struct Segment {
  int hasHead, most;
};
DEVICE Segment combine(Segment a, Segment b) {
  return {a.hasHead | b.hasHead, b.hasHead || b.most > a.most ? b.most : a.most};
}

KERNEL segmented_max(IN(int, x), IN(char, isHead), OUT(int, y)) {
#ifdef LOOP
  int most = x[0];
  for (int i = 0; i < THREADS && thread() == 0; ++i)
    y[i] = most = isHead[i] || x[i] > most ? x[i] : most;
#else
  y[thread()] = scanBlock(Segment{isHead[thread()] != 0, x[thread()]}).most;
#endif
}

struct Matrix {
  unsigned a, b, c, d;
};
DEVICE Matrix combine(Matrix x, Matrix y) {
  return {x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d, x.c * y.a + x.d * y.c,
          x.c * y.b + x.d * y.d};
}

KERNEL exclusive_product(IN(Matrix, x), OUT(Matrix, y)) {
  Matrix product = {1, 0, 0, 1};
#ifdef LOOP
  for (int i = 0; i < THREADS && thread() == 0; ++i) {
    y[i] = product;
    product = combine(product, Matrix{x[i].a, x[i].b, x[i].c, x[i].d});
  }
#else
  Matrix before = scanBlock(x[thread()], /*isExclusive=*/true);
  y[thread()] = thread() == 0 ? product : before;
#endif
}
