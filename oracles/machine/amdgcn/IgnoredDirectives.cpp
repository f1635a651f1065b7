#include "oracles/machine/amdgcn/IgnoredDirectives.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace lanecheck::amdgcn {

static constexpr IgnoredDirective table[] = {
    {".file .loc .ident .cfi_sections .cfi_startproc .cfi_endproc .cfi_escape .cfi_def_cfa "
     ".cfi_def_cfa_register .cfi_def_cfa_offset .cfi_llvm_def_aspace_cfa .cfi_offset .cfi_register "
     ".cfi_restore .cfi_same_value .cfi_undefined",
     "it only describes the code to debuggers"},
    {".addrsig .addrsig_sym", "it only tells the linker which equal sections it may merge"},
    {".hidden .protected .internal", "it only decides how other code objects bind to the symbol"},

    {".amdhsa_forward_progress .amdhsa_round_robin_scheduling",
     "it only decides which wave runs next, and the code must be right in any order"},
    {".amdhsa_inst_pref_size", "it only decides how much code is fetched ahead"},
    {".amdhsa_memory_ordered",
     "it only orders loads with image samples, and those make the case undecided"},

    {".sgpr_count: .vgpr_count: .agpr_count: .sgpr_spill_count: .vgpr_spill_count: "
     ".workgroup_processor_mode: amdhsa.target: amdhsa.version:",
     "it only reports what the kernel descriptor and the directives decide"},
    {".language: .language_version: .vec_type_hint: .workgroup_size_hint: .type_name: .value_type: "
     ".address_space: .access: .actual_access: .is_const: .is_restrict: .is_volatile: .is_pipe:",
     "it only describes the source to the host"},
    {".pointee_align:", "the source says how the memory behind a pointer is aligned"},
    {".uniform_work_group_size:", "every launch consists of whole workgroups"},
    {".kind: .device_enqueue_symbol:", "it only says who launches the kernel"},
    {"amdhsa.printf:", "a source that prints is undecided"},
};

ArrayRef<IgnoredDirective> ignoredDirectives() { return table; }

const IgnoredDirective *findIgnoredDirective(StringRef name) {
  static const auto byName = [] {
    StringMap<const IgnoredDirective *> rows;
    for (const IgnoredDirective &row : table)
      for (StringRef spelling : split(row.names, ' '))
        rows[spelling] = &row;
    return rows;
  }();
  return byName.lookup(name);
}

} // namespace lanecheck::amdgcn
