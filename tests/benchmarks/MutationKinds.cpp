// The kinds of fault. A pattern is a POSIX extended regular expression on one instruction.
#include "tests/benchmarks/Mutation.h"

namespace lanecheck {

using enum Layer;

// `%r = add nsw i32 %a, %b` as result, op with flags, type and operands: five groups.
#define IR_STEP(ops)                                                                               \
  "^(%[^ ]+) = (" ops ") (<[^>]+>|i[0-9]+|half|bfloat|float|double) "                              \
  "(%[^ ,]+), (.+)$"
#define IR_ANY_STEP IR_STEP("f?add[a-z ]*|f?mul[a-z ]*|and|xor|or[a-z ]*")
// `%r = call i32 @llvm.smax.i32(i32 %a, i32 %b)` as result, callee, type and operands.
#define IR_MIN_MAX                                                                                 \
  "^(%[^ ]+) = (.*@llvm\\.[su]?m[inax]{2}[a-z]*\\.[a-z0-9]+)\\((.+) (%[^ ,]+), (.+)\\)$"
// `add.s32 %r1, %r2, %r3;` as opcode, result and operands.
#define PTX_STEP                                                                                   \
  "^((add|mul|min|max|and|or|xor)\\.[^[:space:]]+)[[:space:]]+(%[^,]+), (%[^,]+), ([^,]+);"
#define AMDGCN_STEP "^[vs]_(pk_|dual_)?(add|mul|min|max|and|or|xor).*"
#define NUMBER "(0x[0-9a-f]+|-?[0-9]+)"

// clang-format off
static std::vector<FaultKind> crossLaneFaults() {
  return {
    {"wrong shuffle offset", {
      {Ir, "(@llvm.nvvm.shfl[^,]+, [^,]+, i32 )([0-9]+)", "\\1#2"},
      {Ir, "(= xor i32 %[^,]+, )(1|2|4|8|16|32)$", "\\1#2"},
      {Ir, "(@llvm.amdgcn.ds.swizzle[^,]+, i32 )([0-9]+)", "\\1#2"},
      {Ptx, "^(shfl[^,]+, [^,]+, )([0-9]+)", "\\1#2"},
      {Amdgcn, "^(v_xor_b32[^,]+, )(1|2|4|8|16|32),", "\\1#2,"},
      {Amdgcn, "(swizzle\\(SWAP,)([0-9]+)", "\\1#2"}}},
    {"wrong shuffle clamp or mode", {
      {Ir, "(@llvm.nvvm.shfl[^,]+, [^,]+, [^,]+, i32 )([0-9]+)", "\\1#2"},
      {Ir, "shfl.sync.(bfly|down|up|idx)", "shfl.sync.<bfly;down;up;idx>"},
      {Ptx, "^(shfl[^,]+, [^,]+, [^,]+, )([0-9]+)", "\\1#2"},
      {Ptx, "shfl.sync.(bfly|down|up|idx)", "shfl.sync.<bfly;down;up;idx>"},
      {Amdgcn, "ds_bpermute", "ds_permute"},
      {Amdgcn, "permlanex16", "permlane16"}}},
    {"wrong member mask", {
      {Ir, "(@llvm.nvvm.shfl[^(]+\\(i32 )-1", "\\1<65535;2147483647;-2>"},
      {Ptx, "^((shfl|redux|vote).*, )-1;", "\\1<65535;2147483647;-2>;"}}},
    {"wrong DPP control", {
      {Ir, "(@llvm.amdgcn.update.dpp[^,]+, [^,]+, i32 )[0-9]+", "\\1<177;78;27;273;274;320;321>"},
      {Amdgcn, "(row_(shr|shl|ror|share|xmask):)([0-9]+)", "\\1#3"},
      {Amdgcn, "row_shr", "row_<shl;ror>"},
      {Amdgcn, "row_(half_)?mirror", "row_<half_;>mirror"},
      {Amdgcn, "quad_perm:[^ ]+", "quad_perm:[<1,0,3,2;2,3,0,1;3,2,1,0;1,0,2,3>]"},
      {Amdgcn, "row_bcast:[0-9]+", "row_bcast:<15;31>"}}},
    {"wrong DPP mask or bound", {
      {Ir, "(@llvm.amdgcn.update.dpp[^,]+, [^,]+, [^,]+, i32 )[0-9]+", "\\1<7;14;10;12;15>"},
      {Ir, "(@llvm.amdgcn.update.dpp.*, i32 )15(, i1)", "\\1<7;14>\\2"},
      {Ir, "(@llvm.amdgcn.update.dpp.*, i1 )(true|false)", "\\1<true;false>"},
      {Amdgcn, "(row|bank)_mask:0x.", "\\1_mask:0x<7;e;a;c;f>"},
      {Amdgcn, " bound_ctrl:[01]", ""},
      {Amdgcn, "bank_mask:0x.$", "\\0 bound_ctrl:1"}}},
    {"wrong lane or element read", {
      {Ir, "(@llvm.amdgcn.readlane[^,]+, i32 )([0-9]+)", "\\1#2"},
      {Ir, "(= extractelement .*, i[0-9]+ )([0-9]+)$", "\\1#2"},
      {Ir, "(= shufflevector .*[<,] ?i32 )([0-9]+)", "\\1#2"},
      {Ptx, "\\{(%[a-z0-9]+), (%[a-z0-9]+)", "{\\2, \\1"},
      {Ptx, "^(prmt.*, 0x[0-9A-F]*)[0-7]U", "\\1<0;1;2;3>U"},
      {Amdgcn, "^(v_(read|write)lane.*, )([0-9]+)$", "\\1#3"},
      {Amdgcn, "WORD_[01]", "WORD_<0;1>"},
      {Amdgcn, "BYTE_[0-3]", "BYTE_<0;1;2;3>"},
      {Amdgcn, "(v[0-9]+)\\.[lh]", "\\1.<l;h>"}}},
  };
}

static std::vector<FaultKind> arithmeticFaults() {
  return {
    {"dropped step", {
      {Ir, IR_ANY_STEP, "\\1 = freeze \\3 \\4"},
      {Ir, IR_MIN_MAX, "\\1 = freeze \\3 \\4"},
      {Ptx, "^(add|mul|min|max|and|or|xor)\\.[^[:space:]]*(16|32|64)[[:space:]]+(%[^,]+), (%[^,]+), [^,]+;",
            "mov.b\\2 \\3, \\4;"},
      {Amdgcn, AMDGCN_STEP, ""}}},
    {"repeated step", {
      {Ir, IR_ANY_STEP, "%once = \\2 \\3 \\4, \\5\n\\1 = \\2 \\3 %once, \\5"},
      {Ptx, PTX_STEP, "\\0\n\\1 \\3, \\3, \\5;"},
      {Amdgcn, AMDGCN_STEP, "\\0\n\\0"}}},
    {"wrong op", {
      {Ir, "= (add|mul|and|or|xor)( nuw| nsw| disjoint)* ", "= <add;sub;mul;and;or;xor> "},
      {Ir, "= f(add|mul) ", "= f<add;sub;mul> "},
      {Ir, "(reduce\\.|atomicrmw )(add|and|or|xor)", "\\1<add;and;or;xor>"},
      {Ir, "(@llvm\\.(vector.reduce.)?[suf]?)(min|max)", "\\1<min;max>"},
      {Ptx, "(^|\\.)(min|max)\\.", "\\1<min;max>."},
      {Ptx, "(^|\\.)(and|or|xor)\\.", "\\1<and;or;xor>."},
      {Ptx, "^add\\.", "sub."},
      {Amdgcn, "_(min|max)", "_<min;max>"},
      {Amdgcn, "_(and|or|xor)_b", "_<and;or;xor>_b"},
      {Amdgcn, "_add_", "_sub_"}}},
    {"wrong signedness", {
      {Ir, "([. ])[su](min|max)", "\\1<s;u>\\2"},
      {Ir, "icmp (samesign )?[su]([lg][te])", "icmp <s;u>\\2"},
      {Ir, "= [al]shr", "= <a;l>shr"},
      {Ptx, "((min|max|shr|setp\\.[lg][te])\\.)[su]", "\\1<s;u>"},
      {Amdgcn, "((min|max|cmp_[lg][te])3?_)[iu]", "\\1<i;u>"},
      {Amdgcn, "ashr(rev)?_i", "lshr\\1_b"}}},
    {"wrong extension", {
      {Ir, "= [sz]ext( nneg)?", "= <s;z>ext"},
      {Ptx, "^((cvt\\.[su][0-9]+|bfe|mul\\.wide)\\.)[su]", "\\1<s;u>"},
      {Ptx, "^(ld\\.[a-z.]*)[bsu](8|16)", "\\1<s;u>\\2"},
      {Amdgcn, "bfe_[iu]", "bfe_<i;u>"},
      {Amdgcn, "sext\\(([^)]+)\\)", "\\1"},
      {Amdgcn, "load_[su](byte|short)", "load_<s;u>\\1"},
      {Amdgcn, "(load|read)_[iu](8|16)", "\\1_<i;u>\\2"}}},
    {"wrong identity", {
      {Ir, "(half|bfloat|float|double) (-0.000000e\\+00|1.000000e\\+00|0x[7F]FF[08]0+|0x[HR][87F][0CEF][08C]0)",
           "\\1 0.0"},
      {Ir, "(= (select|phi|.*set.inactive|.*update.dpp).*[ [])(0|-1|1|2147483647|-2147483648)([,)]|$)",
           "\\1<0;1;-1>\\4"},
      {Ptx, "0f(8|3F8|[7F]F[8C])0+", "0f00000000"},
      {Ptx, "0d(8|3FF|[7F]FF8?)0+", "0d0000000000000000"},
      {Ptx, "^((selp|mov).*, )(0|-1|1|2147483647|-2147483648)([,;])", "\\1<0;1;-1>\\4"},
      {Amdgcn, "^([vs]_(mov|cndmask|cselect|bfrev).*, )(0|-1|1|-2|1.0|0x[7f]f[8c]00000)(,|$)",
               "\\1<0;1;-1>\\4"}}},
    {"wrong constant", {
      {Ir, "(= (add|mul|and|or|shl|lshr|ashr|icmp) .*, )(-?[0-9]+)$", "\\1#3"},
      {Ptx, "(, )(-?[0-9]+)([,;])", "\\1#2\\3"},
      {Amdgcn, "(, )" NUMBER "(,|$)", "\\1#2\\3"}}},
    {"swapped operands", {
      {Ir, IR_STEP("f?sub[a-z ]*|shl[a-z ]*|[al]shr[a-z ]*|[if]cmp [a-z ]+"), "\\1 = \\2 \\3 \\5, \\4"},
      {Ir, "(= select [^,]+), ([^,]+), ([^,]+)$", "\\1, \\3, \\2"},
      {Ptx, "^((sub|shl|shr|selp|setp|prmt)[^,]+), ([^,]+), ([^,;]+)", "\\1, \\4, \\3"},
      {Amdgcn, "^([vs]_(sub|lsh|ashr|cndmask|cselect|cmp_[lg]|perm|pack)[^,]+), ([^, ]+), ([^, ]+)",
               "\\1, \\4, \\3"}}},
    {"one operand twice", {
      {Ir, IR_ANY_STEP, "\\1 = \\2 \\3 \\4, \\4"},
      {Ir, IR_MIN_MAX, "\\1 = \\2(\\3 \\4, \\3 \\4)"},
      {Ptx, PTX_STEP, "\\1 \\3, \\4, \\4;"},
      {Amdgcn, "^([vs]_[^,]+), ([vs][^, ]+), ([vs][^, ]+)", "\\1, \\2, \\2"}}},
    {"wrong register", {
      {Ir, "([^=]+=.* %v?)([0-9]+)", "\\1#2"},
      {Ptx, "(%[a-z]+)([0-9]+)", "\\1#2"},
      {Amdgcn, "( [vs])([0-9]+)", "\\1#2"}}},
    {"dropped carry", {
      {Ptx, "^(add|sub)c(\\.cc)?\\.", "\\1\\2."},
      {Amdgcn, "^s_addc_u32", "s_add_u32"},
      {Amdgcn, "^v_addc_co_u32(.*), [^,]+$", "v_add_co_u32\\1"},
      {Amdgcn, "^v_add_co_ci_u32[^ ]*(.*), [^,]+$", "v_add_co_u32\\1"}}},
    {"reordered ordered sum", {
      {Ir, "call ([a-z]+ @llvm.vector.reduce.f(add|mul))", "call reassoc \\1"}}},
    {"minnum for minimum, or the reverse", {
      {Ir, "@llvm\\.(min|max)(num|imum)\\.", "@llvm.\\1<num;imum>."},
      {Ir, "reduce\\.f(min|max)(imum)?\\.", "reduce.f\\1<;imum>."},
      {Ptx, "^(min|max)(\\.NaN)?\\.(b?f(16|32))", "\\1<;.NaN>.\\3"},
      {Amdgcn, "(min|max)(imum(3?)|(3?)_num)_f", "\\1<imum\\3\\4;\\3\\4_num>_f"}}},
    {"wrong rounding, flushing or flags", {
      {Ir, "= f(add|mul) (half|bfloat|float|double|<)", "= f\\1 <fast;nsz;contract> \\2"},
      {Ptx, "\\.rn\\.", ".<rz;rm;rp>."},
      {Ptx, "^(add|mul|min|max)(\\.rn)?\\.f(16|32)", "\\1\\2.ftz.f\\3"},
      {Amdgcn, "^v_(add|mul)_f32.*",
               "s_setreg_imm32_b32 hwreg(1, <0;4>, 2), <1;2;0>\n\\0"}}},
  };
}

static std::vector<FaultKind> memoryAndControlFaults() {
  return {
    {"narrower access", {
      {Ir, "^store i(32|64) (%[^,]+)", "%part = trunc i\\1 \\2 to i16\nstore i16 %part"},
      {Ir, "^(%[^ ]+) = load i(32|64)(,.*)", "%part = load i16\\3\n\\1 = zext i16 %part to i\\2"},
      {Ptx, "^((ld|st)\\.[a-z.]*b)(16|32|64)", "\\1<8;16>"},
      {Amdgcn, "_store_(dword|short) ", "_store_<short;byte> "},
      {Amdgcn, "(_store|_write)_b(16|32) ", "\\1_b<8;16> "},
      {Amdgcn, "_load_(dword|ushort) v", "_load_<ushort;ubyte> v"},
      {Amdgcn, "(_load|_read)_(b32|u16) v", "\\1_<u8;u16> v"}}},
    {"wrong address offset", {
      {Ir, "(= getelementptr .*, i[0-9]+ )([0-9]+)$", "\\1#2"},
      {Ir, "^(%[^ ]+)( = getelementptr [^,]+, (ptr( addrspace...)?) .*)",
           "%base\\2\n\\1 = getelementptr i32, \\3 %base, i32 <1;2;-1>"},
      {Ptx, "\\+([0-9]+)]", "+#1]"},
      {Ptx, "(%rd?[0-9]+)]", "\\1+<4;8;16>]"},
      {Amdgcn, "(offset[01]?:)([0-9]+)", "\\1#2"},
      {Amdgcn, "^(global|flat|ds)_(load|store|read|write)_[^:]+$", "\\0 offset:<4;8;16>"}}},
    {"dropped store or atomic", {
      {Ir, "^store .*", ""},
      {Ir, "^(%[^ ]+) = atomicrmw [^,]+, (.+ [^ ]+) (syncscope.*|monotonic.*|seq_cst.*)", "\\1 = freeze \\2"},
      {Ptx, "^(st|red|atom)\\..*", ""},
      {Amdgcn, "^[a-z]+_(store|write|atomic).*", ""}}},
    {"dropped barrier", {
      {Ir, "^.*call void @llvm.(nvvm.bar|amdgcn.s.barrier).*", ""},
      {Ptx, "^bar(rier)?\\..*", ""},
      {Amdgcn, "^s_barrier(_wait.*)?$", ""}}},
    {"dropped or short wait", {
      {Amdgcn, "^s_wait(cnt |_(load|ds|km)).*", ""},
      {Amdgcn, "(cnt\\(|^s_wait_(load|ds|km)cnt )" NUMBER, "\\1#3"}}},
    {"inverted condition", {
      {Ir, "icmp (samesign )?(eq|ne)", "icmp <eq;ne>"},
      {Ir, "([if]cmp [a-z ]*[suo])lt", "\\1ge"},
      {Ir, "([if]cmp [a-z ]*[suo])gt", "\\1le"},
      {Ir, "^(br i1 [^,]+), ([^,]+), ([^,]+)", "\\1, \\3, \\2"},
      {Ptx, "^@!?%", "@<!;>%"},
      {Ptx, "setp\\.(eq|ne)", "setp.<eq;ne>"},
      {Amdgcn, "(cbranch_(exec|vcc))n?z", "\\1<z;nz>"},
      {Amdgcn, "cbranch_scc.", "cbranch_scc<0;1>"},
      {Amdgcn, "(v_cmpx?_)(eq|ne)_", "\\1<eq;ne>_"},
      {Amdgcn, "s_cmp_(eq|lg)_", "s_cmp_<eq;lg>_"}}},
    {"comparison off by one", {
      {Ir, "(icmp [a-z ]*[su][lg])[te]", "\\1<t;e>"},
      {Ptx, "(setp\\.[lg])[te]", "\\1<t;e>"},
      {Amdgcn, "(_cmpx?_[lg])[te]", "\\1<t;e>"}}},
    {"exec mask not set or restored", {
      {Amdgcn, "^s_[a-z0-9_]+ exec(_lo)?,.*", ""},
      {Amdgcn, "^s_(and|or)_saveexec_(b[0-9]+)", "s_<and;or>_saveexec_\\2"}}},
  };
}

static std::vector<FaultKind> synchronisationFaults() {
  return {
    {"dropped fence", {
      {Ir, "^fence .*", ""},
      {Ptx, "^(fence|membar)\\..*", ""}}},
    {"weaker ordering", {
      {Ir, "^(fence .*)(acq_rel|seq_cst)", "\\1<acquire;release;acq_rel>"},
      {Ir, "^(.*(atomic|cmpxchg).* )(acquire|release|acq_rel|seq_cst)", "\\1monotonic"},
      {Ir, "^(.*atomicrmw.* )(acq_rel|seq_cst)", "\\1<acquire;release>"},
      {Ptx, "^fence\\.sc", "fence.acq_rel"},
      {Ptx, "^fence\\.acq_rel", "fence.<acquire;release>"},
      {Ptx, "^(ld|st|atom|red)\\.(acquire|release|acq_rel)", "\\1.relaxed"}}},
    {"narrower scope", {
      {Ir, "syncscope\\(\"agent", "syncscope(\"<workgroup;wavefront>"},
      {Ir, "syncscope\\(\"workgroup", "syncscope(\"wavefront"},
      {Ir, "syncscope\\(\"(device|cluster)\"", "syncscope(\"block\""},
      {Ir, "syncscope\\(\"(agent|workgroup)\"", "syncscope(\"\\1-one-as\""},
      {Ptx, "^((fence|ld|st|atom|red)[a-z_.]*)\\.sys", "\\1.<gpu;cta>"},
      {Ptx, "^((fence|ld|st|atom|red)[a-z_.]*)\\.(gpu|cluster)", "\\1.cta"},
      {Ptx, "^(atom|red)((\\.global)?\\.(add|min|max|and|or|xor|exch))", "\\1.cta\\2"},
      {Ptx, "^membar\\.(sys|gl)", "membar.<gl;cta>"},
      {Amdgcn, "SCOPE_(SYS|DEV|SE)", "SCOPE_<DEV;SE;CU>"}}},
    {"dropped wait for stores", {
      {Amdgcn, "^s_wait(cnt_vscnt|_storecnt).*", ""},
      {Amdgcn, "^(s_waitcnt_vscnt null, |s_wait_storecnt )" NUMBER, "\\1#2"}}},
    {"dropped write-back", {
      {Amdgcn, "^(buffer_wbl2|global_wb|s_dcache_wb)( .*)?$", ""}}},
    {"dropped invalidation", {
      {Amdgcn, "^(buffer_(inv|wbinv|gl[01]_inv)|global_inv|s_dcache_inv).*", ""}}},
    {"dropped cache bit", {
      {Amdgcn, " (glc|slc|dlc|sc0|sc1)( |$)", "\\2"}}},
    {"atomic made plain", {
      {Ir, "^(%[^ ]+) = atomicrmw (f?add|f?sub|and|or|xor) ([^,]+), ([a-z0-9]+) ([^ ]+) .*",
           "\\1 = load \\4, \\3\n%plain = \\2 \\4 \\1, \\5\nstore \\4 %plain, \\3"},
      {Ir, "(load|store) atomic (.*[^)]) (syncscope[^ ]+ )?(monotonic|acquire|release|seq_cst)", "\\1 \\2"},
      {Ptx, "^(ld|st)\\.(relaxed|acquire|release)\\.[a-z]+", "\\1"},
      {Ptx, "^atom(\\.global|\\.shared)?\\.(add|min|max|and|or|xor)\\.([bsu](32|64))[[:space:]]+(%[^,]+), ([^,]+), ([^,]+);",
            "{ .reg .\\3 %plain; ld\\1.\\3 \\5, \\6; \\2.\\3 %plain, \\5, \\7; st\\1.\\3 \\6, %plain; }"}}},
    {"barrier made a warp barrier", {
      {Ir, "@llvm.nvvm.barrier.cta.sync[a-z.]*\\(i32 0\\)", "@llvm.nvvm.bar.warp.sync(i32 -1)"},
      {Ir, "@llvm.amdgcn.s.barrier\\(", "@llvm.amdgcn.wave.barrier("},
      {Ptx, "^bar(rier)?\\.sync.*", "bar.warp.sync -1;"}}},
    {"dropped volatile", {
      {Ir, "(load|store) volatile", "\\1"},
      {Ptx, "\\.volatile", ""}}},
  };
}

static std::vector<FaultKind> environmentFaults() {
  return {
    {"dropped wait state", {
      {Amdgcn, "^(s_nop|v_nop|s_wait_alu|s_waitcnt_depctr).*", ""},
      {Amdgcn, "^s_nop [1-9].*", "s_nop 0"}}},
    {"wrong workgroup id", {
      {Ir, "(workgroup\\.id|ctaid)\\.[xyz]\\(", "\\1.<x;y;z>("},
      {Ir, "^(%[^ ]+) = .*@llvm.*(workgroup\\.id|\\.ctaid)\\..*", "\\1 = freeze i32 0"},
      {Ptx, "ctaid\\.[xyz]", "ctaid.<x;y;z>"},
      {Ptx, "%ctaid\\.[xyz]", "0"},
      {Ptx, "%nctaid\\.[xyz]", "1"},
      {Amdgcn, "ttmp[79]", "<ttmp7;ttmp9;0>"}}},
    {"swapped accesses", {
      {Ir, "^store ", "", "(^store|= load|= atomicrmw|= cmpxchg|^fence) "},
      {Ptx, "^st\\.[^p]", "", "^((ld|st)\\.[^p]|atom|red\\.|fence|membar)"},
      {Amdgcn, "^(global|flat|ds)_(store|write)", "", "^(global|flat|ds)_(load|read|store|write|atomic)"}}},
    {"wider alignment", {
      {Ir, "((load|store) .*, align )[1248](,|$)", "\\116\\3"}}},
    {"exec mask ignored", {
      {Amdgcn, ", exec(_lo|_hi)?(,|$)", ", -1\\2"},
      {Amdgcn, "^(s_(mov|or)_(b[0-9]+) exec(_lo)?),.*", "s_mov_\\3 exec\\4, -1"}}},
    {"inactive lanes not saved", {
      {Amdgcn, "^s_x?or_saveexec_(b[0-9]+) ([^,]+), -1", "s_and_saveexec_\\1 \\2, -1"},
      {Amdgcn, "^(scratch|buffer)_load_.* s3[23]( offset:[0-9]+)?$", ""}}},
  };
}
// clang-format on

llvm::ArrayRef<FaultKind> faultKinds() {
  static const std::vector<FaultKind> all = [] {
    std::vector<FaultKind> kinds;
    for (auto group : {crossLaneFaults, arithmeticFaults, memoryAndControlFaults,
                       synchronisationFaults, environmentFaults})
      for (FaultKind &kind : group())
        kinds.push_back(std::move(kind));
    return kinds;
  }();
  return all;
}

} // namespace lanecheck
