// The sanitizers' settings, linked into every program of the `sanitize` preset.

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the runtime's names.

// The usual exit status, 1, would read as a finding.
//
// Poisoning is off because of LLVM: its allocators' inline code poisons each slab, and the copies
// of that code in the uninstrumented libLLVM then hand out pieces without unpoisoning them.
// ASan has no signal stack of its own, since LLVM replaces it and ASan would then unmap that one.
extern "C" const char *__asan_default_options() {
  return "exitcode=70:allow_user_poisoning=0:use_sigaltstack=0";
}
extern "C" const char *__ubsan_default_options() { return "exitcode=70:print_stacktrace=1"; }

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
