#include "oracles/machine/Ignored.h"

#include "oracles/machine/amdgcn/IgnoredDirectives.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

using enum Vendor;

// clang-format off
static std::vector<Ignored> ownRows() {
  return {
    {Nvidia, {"ld .global", "st .global", "atom .global", "red .global", "cvta .to"},
     "a global address is also the generic address of the same byte"},
    {Nvidia, {"ld .nc", "bra .uni", "call .uni", "barrier .aligned", ".ptr", ".ptr .global", ".ptr .const"},
     "it is a promise to ptxas, and code that is right with it is right without"},
    {Nvidia, {"fence .acquire", "fence .release", "atom .relaxed", "atom .cta"},
     "nothing is weaker, and the default that takes its place is at least as strong"},
    {Nvidia, {".pragma"}, "it only guides the optimiser of ptxas"},
    {Nvidia, {".visible"}, "it only lets other modules name the symbol, and without it they do not link"},

    {Amd, {"s_delay_alu", "s_delay_alu instid0"},
     "the hardware stalls for these dependencies itself, so it only changes the speed"},
    {Amd, {"s_clause"}, "it only keeps other waves from issuing between the accesses that follow"},
    {Amd, {"s_inst_prefetch", "s_set_inst_prefetch_distance"}, "it only decides how much code is fetched ahead"},
    {Amd, {"s_sendmsg"}, "the one message that is modelled frees the registers just before s_endpgm does"},
    {Amd, {"s_wait_expcnt", "s_wait_samplecnt", "s_wait_bvhcnt", "s_waitcnt expcnt"},
     "it waits for exports, GDS, images or ray tracing, and those make the case undecided"},
    {Amd, {"gfx11 global_load dlc", "gfx11 global_store dlc", "gfx11 flat_load dlc", "gfx11 flat_store dlc"},
     "there it only keeps the line out of the last cache, which all of the device shares"},
    {Amd, {"scratch_load glc", "scratch_load dlc", "scratch_load sc0", "scratch_load sc1", "scratch_load scope",
           "scratch_store dlc", "scratch_store sc0", "scratch_store sc1", "scratch_store scope",
           "buffer_load glc", "buffer_load dlc"},
     "generated code reaches only private memory with these, which no other thread sees"},
    {Amd, {".amdgcn_target", ".amdhsa_code_object_version"},
     "it repeats what the assembler's options and defaults say, and is checked where it stands"},
    {Amd, {".text"}, "the first repeats the default, and without a later one the module does not assemble"},
    {Amd, {".set"}, "LLVM writes the values into the descriptor as well, and a symbol that is used is evaluated"},
    {Amd, {".amdhsa_uses_dynamic_stack", ".uses_dynamic_stack:"},
     "the fixed size holds every frame of code that neither recurses nor allocates at run time"},
    {Amd, {".globl"}, "it only lets other objects name the symbol, and without it they do not link or load"},
    {Amd, {".section"},
     "generated code names a section only for a descriptor, which any loaded one can hold, or for notes; a variable's is checked"},
    {Amd, {".fill", ".p2alignl"},
     "it pads the end of the code object for the instruction prefetcher, and is no part of any function"},
    {Amd, {".type", ".size", ".name:"}, "it only describes a symbol or an argument to tools"},
    {Amd, {".amdhsa_reserve_vcc"},
     "a wave always has VCC from gfx10 on, and before that it is among the registers kept for the XNACK mask"},
    {Amd, {".amdhsa_reserve_flat_scratch"},
     "it adds two scalar registers before gfx10, and the machine checks that rounding up leaves room without them"},
    {Amd, {".amdhsa_workgroup_processor_mode"},
     "with it off a workgroup has one compute unit, where code for two is still right"},
    {Amd, {".kernarg_segment_align:"}, "the runtime aligns the arguments to 16 bytes, and no generated one needs more"},
  };
}
// clang-format on

ArrayRef<Ignored> ignoredParts() {
  static const std::vector<Ignored> all = [] {
    std::vector<Ignored> rows = ownRows();
    for (const amdgcn::IgnoredDirective &row : amdgcn::ignoredDirectives()) {
      auto names = split(row.names, ' ');
      rows.push_back({Amd, {names.begin(), names.end()}, row.reason});
    }
    return rows;
  }();
  return all;
}

StringRef whyIgnored(Vendor vendor, StringRef family, StringRef name) {
  std::string inFamily = (family + " " + name).str();
  for (const Ignored &row : ignoredParts())
    if (row.vendor == vendor &&
        (is_contained(row.names, name) || is_contained(row.names, inFamily)))
      return row.reason;
  return "";
}

} // namespace lanecheck
