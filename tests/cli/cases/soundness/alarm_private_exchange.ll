; The division is a loop that depends on data, so the code runs only on constants.
define i64 @exchange(ptr %cell, ptr %rest, i128 %dividend, i64 %new) {
  %r = urem i128 %dividend, 18446744073709551619
  store i128 %r, ptr %rest
  %old = atomicrmw xchg ptr %cell, i64 %new syncscope("agent") monotonic
  ret i64 %old
}
