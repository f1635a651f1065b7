#include "oracles/machine/amdgcn/Descriptor.h"

#include "oracles/machine/amdgcn/IgnoredDirectives.h"
#include "oracles/machine/amdgcn/Module.h"
#include "oracles/machine/amdgcn/Statement.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace lanecheck::amdgcn {

/// By the name behind `.amdhsa_`. Null for what is modelled only where it is 0.
static const StringMap<uint64_t Descriptor::*> &fields() {
  static const StringMap<uint64_t Descriptor::*> table = {
      {"group_segment_fixed_size", &Descriptor::sharedBytes},
      {"private_segment_fixed_size", &Descriptor::scratchBytes},
      {"kernarg_size", &Descriptor::argumentBytes},
      {"enable_private_segment", &Descriptor::hasScratch},
      {"system_sgpr_private_segment_wavefront_offset", &Descriptor::hasScratch},
      {"uses_dynamic_stack", &Descriptor::hasDynamicStack},
      {"user_sgpr_private_segment_buffer", &Descriptor::hasScratchResource},
      {"user_sgpr_dispatch_ptr", &Descriptor::hasDispatchPointer},
      {"user_sgpr_queue_ptr", &Descriptor::hasQueuePointer},
      {"user_sgpr_kernarg_segment_ptr", &Descriptor::hasArgumentsPointer},
      {"user_sgpr_dispatch_id", &Descriptor::hasDispatchId},
      {"user_sgpr_flat_scratch_init", &Descriptor::hasFlatScratchBase},
      {"user_sgpr_private_segment_size", &Descriptor::hasScratchSize},
      {"user_sgpr_kernarg_preload_length", &Descriptor::preloadedWords},
      {"user_sgpr_kernarg_preload_offset", &Descriptor::firstPreloadedWord},
      {"user_sgpr_count", &Descriptor::userScalars},
      {"system_sgpr_workgroup_id_x", &Descriptor::hasWorkgroupX},
      {"system_sgpr_workgroup_id_y", &Descriptor::hasWorkgroupY},
      {"system_sgpr_workgroup_id_z", &Descriptor::hasWorkgroupZ},
      {"system_sgpr_workgroup_info", &Descriptor::hasWorkgroupInfo},
      {"system_vgpr_workitem_id", &Descriptor::lastWorkItemAxis},
      {"next_free_vgpr", &Descriptor::vectors},
      {"next_free_sgpr", &Descriptor::scalars},
      {"accum_offset", &Descriptor::accumulatorOffset},
      {"reserve_vcc", &Descriptor::reservesVcc},
      {"reserve_flat_scratch", &Descriptor::reservesFlatScratch},
      {"reserve_xnack_mask", &Descriptor::reservesXnackMask},
      {"float_round_mode_32", &Descriptor::roundingF32},
      {"float_round_mode_16_64", &Descriptor::roundingOthers},
      {"float_denorm_mode_32", &Descriptor::denormalsF32},
      {"float_denorm_mode_16_64", &Descriptor::denormalsOthers},
      {"dx10_clamp", &Descriptor::clampsNaNToZero},
      {"ieee_mode", &Descriptor::isIeee},
      {"wavefront_size32", &Descriptor::isWave32},
      {"workgroup_processor_mode", &Descriptor::usesWorkgroupProcessor},
      {"tg_split", &Descriptor::splitsWorkgroups},
      {"fp16_overflow", nullptr},
      {"shared_vgpr_count", nullptr},
      {"exception_fp_ieee_invalid_op", nullptr},
      {"exception_fp_denorm_src", nullptr},
      {"exception_fp_ieee_div_zero", nullptr},
      {"exception_fp_ieee_overflow", nullptr},
      {"exception_fp_ieee_underflow", nullptr},
      {"exception_fp_ieee_inexact", nullptr},
      {"exception_int_div_zero", nullptr},
  };
  return table;
}

/// False if the line is not modelled.
static bool apply(StringRef line, Symbols &symbols, Descriptor &descriptor) {
  StringRef directive = takeSymbol(line), name = directive;
  auto field = name.consume_front(".amdhsa_") ? fields().find(name) : fields().end();
  if (field == fields().end())
    return findIgnoredDirective(directive);
  std::optional<int64_t> value = symbols.evaluate(line.ltrim());
  if (!value || !field->second)
    return value == 0;
  descriptor.*field->second = *value;
  return static_cast<uint64_t>(*value) < Descriptor::unstated;
}

Descriptor Descriptor::parse(StringRef text, Symbols &symbols) {
  Descriptor descriptor;
  for (StringRef line : split(text, '\n')) {
    line = withoutComment(line);
    if (!line.empty() && !apply(line, symbols, descriptor) && descriptor.unmodelled.empty())
      descriptor.unmodelled = line;
  }
  return descriptor;
}

} // namespace lanecheck::amdgcn
