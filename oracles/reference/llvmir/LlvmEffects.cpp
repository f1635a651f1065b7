// What an instruction's ordering, scope and metadata mean to other threads and other pointers.
#include "oracles/reference/llvmir/LlvmDecoder.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MemoryModelRelaxationAnnotations.h"
#include "llvm/IR/Module.h"

using llvm::AtomicOrdering;
using llvm::dyn_cast;
using llvm::StringRef;

namespace lanecheck::reference {
namespace {

AtomicOrdering orderingOf(llvm::Instruction &instruction) {
  if (auto *load = dyn_cast<llvm::LoadInst>(&instruction))
    return load->getOrdering();
  if (auto *store = dyn_cast<llvm::StoreInst>(&instruction))
    return store->getOrdering();
  if (auto *update = dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return update->getOrdering();
  if (auto *exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
    return exchange->getMergedOrdering();
  return llvm::cast<llvm::FenceInst>(instruction).getOrdering();
}

/// AMDGPU lets a fence name the memory that it is for.
Fenced memoryOf(llvm::Instruction &fence) {
  constexpr StringRef prefix = "amdgpu-synchronize-as";
  llvm::MMRAMetadata tags(fence);
  if (!tags.hasTagWithPrefix(prefix))
    return {};
  return {tags.hasTag(prefix, "global"), tags.hasTag(prefix, "local")};
}

Fence fenceOf(llvm::Instruction &instruction) {
  StringRef whole =
      instruction.getContext().getSyncScopeName(*getAtomicSyncScopeID(&instruction)).value_or("");
  StringRef name = whole;
  bool staysInSpace = name.consume_back("one-as");
  std::optional<Scope> scope = llvm::StringSwitch<std::optional<Scope>>(name.rtrim('-'))
                                   .Case("singlethread", Scope::Thread)
                                   .Case("wavefront", Scope::Wave)
                                   .Cases({"workgroup", "block"}, Scope::Workgroup)
                                   .Case("cluster", Scope::Cluster)
                                   .Cases({"agent", "device"}, Scope::Device)
                                   .Case("", Scope::System)
                                   .Default(std::nullopt);
  if (!scope)
    undecided("the syncscope \"" + whole + "\" is not modelled");
  AtomicOrdering ordering = orderingOf(instruction);
  // An unordered access promises only that it is not torn, and may stay in a cache.
  if (ordering == AtomicOrdering::Unordered)
    scope = std::min(*scope, Scope::Wave);
  return {*scope,
          {isAcquireOrStronger(ordering) && !llvm::isa<llvm::StoreInst>(instruction),
           isReleaseOrStronger(ordering) && !llvm::isa<llvm::LoadInst>(instruction),
           ordering == AtomicOrdering::SequentiallyConsistent, staysInSpace},
          llvm::isa<llvm::FenceInst>(instruction) ? memoryOf(instruction) : Fenced()};
}

uint8_t spacesExcludedBy(llvm::Instruction &instruction) {
  llvm::MDNode *ranges = instruction.getMetadata(llvm::LLVMContext::MD_noalias_addrspace);
  uint8_t spaces = 0;
  for (unsigned index = 0; ranges && index + 1 < ranges->getNumOperands(); index += 2) {
    auto bound = [&](unsigned operand) {
      return llvm::mdconst::extract<llvm::ConstantInt>(ranges->getOperand(operand))->getValue();
    };
    llvm::ConstantRange range(bound(index), bound(index + 1));
    for (unsigned number : {1, 3, 5})
      if (range.contains(llvm::APInt(range.getBitWidth(), number)))
        spaces |= 1 << static_cast<unsigned>(spaceNumbered(number));
  }
  return spaces;
}

/// By the metadata alone.
bool cannotAlias(llvm::Instruction &context, const llvm::AAMDNodes &a, const llvm::AAMDNodes &b) {
  llvm::TargetLibraryInfoImpl library(context.getModule()->getTargetTriple());
  llvm::TargetLibraryInfo libraryOfFunction(library);
  llvm::AAResults none(libraryOfFunction);
  llvm::SimpleAAQueryInfo query(none);
  auto first = llvm::MemoryLocation::getBeforeOrAfter(nullptr, a);
  auto second = llvm::MemoryLocation::getBeforeOrAfter(nullptr, b);
  return llvm::TypeBasedAAResult(/*UsingTypeSanitizer=*/false)
                 .alias(first, second, query, nullptr) == llvm::AliasResult::NoAlias ||
         llvm::ScopedNoAliasAAResult().alias(first, second, query, nullptr) ==
             llvm::AliasResult::NoAlias;
}

} // namespace

uint16_t LlvmDecoder::addAliasClass(AliasClass added) {
  constexpr size_t maxClasses = 1024;
  if (aliasClasses.size() == maxClasses)
    undecided("more than " + llvm::Twine(maxClasses) + " kinds of alias metadata are not modelled");
  aliasClasses.push_back(added);
  for (auto [index, other] : llvm::enumerate(aliasClasses))
    if (added.isInvariant || other.isInvariant)
      builder.noteDisjoint(index, aliasClasses.size() - 1);
  return aliasClasses.size() - 1;
}

Effect LlvmDecoder::effectOf(llvm::Instruction &instruction) {
  Effect effect;
  if (!instruction.mayReadOrWriteMemory())
    return effect;
  if (instruction.isAtomic())
    effect = {fenceOf(instruction), /*isAtomic=*/true};
  effect.isVolatile = instruction.isVolatile();
  effect.excludedSpaces = spacesExcludedBy(instruction);
  effect.operation = ++operations;
  if (isa<llvm::LoadInst, llvm::StoreInst>(instruction))
    effect.operationBytes =
        instruction.getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction));

  auto *load = dyn_cast<llvm::LoadInst>(&instruction);
  effect.isInvariant = load && (load->hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
                                load->getPointerAddressSpace() == constantSpace);
  AliasClass own{instruction.getAAMetadata(), effect.isInvariant};
  effect.aliasClass = llvm::find(aliasClasses, own) - aliasClasses.begin();
  if (effect.aliasClass < aliasClasses.size())
    return effect;
  addAliasClass(own);
  for (auto [index, other] : llvm::enumerate(aliasClasses))
    if (own.metadata && other.metadata && cannotAlias(instruction, own.metadata, other.metadata))
      builder.noteDisjoint(index, effect.aliasClass);
  return effect;
}

} // namespace lanecheck::reference
