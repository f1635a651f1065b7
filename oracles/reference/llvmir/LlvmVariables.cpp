// What a global variable starts with, and who else can see it.
#include "oracles/reference/llvmir/LlvmDecoder.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/GlobalVariable.h"

using llvm::dyn_cast;
using llvm::isa;

namespace lanecheck::reference {
namespace {

/// Empty for `undef`, and unset if some byte is not known.
std::optional<std::vector<uint8_t>> bytesOf(llvm::GlobalVariable &variable, uint64_t size,
                                            const llvm::DataLayout &layout) {
  llvm::Constant *initializer = variable.getInitializer();
  bool isUndef = isa<llvm::UndefValue>(initializer) && !isa<llvm::PoisonValue>(initializer);
  if (size > limits::variableBytes || isUndef)
    return std::vector<uint8_t>();
  std::vector<uint8_t> bytes(size);
  if (initializer->isNullValue())
    return bytes;
  llvm::Type *byteType = llvm::Type::getInt8Ty(variable.getContext());
  for (auto [offset, byte] : llvm::enumerate(bytes)) {
    llvm::Constant *loaded =
        llvm::ConstantFoldLoadFromConst(initializer, byteType, llvm::APInt(64, offset), layout);
    auto *known = llvm::dyn_cast_or_null<llvm::ConstantInt>(loaded);
    if (!known)
      return std::nullopt;
    byte = known->getZExtValue();
  }
  return bytes;
}

/// Follows the address of an internal variable through the whole module.
void findPersistence(llvm::GlobalVariable &variable, const llvm::Function &entry, Global &global) {
  using enum Global::Persistence;
  Global::Persistence written = None;
  bool isRead = false;
  llvm::SmallSetVector<llvm::Value *, 8> addresses;
  addresses.insert(&variable);
  for (size_t next = 0; next < addresses.size(); ++next)
    for (llvm::User *user : addresses[next]->users()) {
      if (isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(user)) {
        addresses.insert(user);
        continue;
      }
      auto *store = dyn_cast<llvm::StoreInst>(user);
      if (store && store->getValueOperand() != addresses[next]) {
        bool isOpen = isa<llvm::Argument, llvm::LoadInst>(store->getValueOperand());
        written = std::max(written, isOpen ? AnyValue : SomeValues);
        continue;
      }
      // Any other user but a load has the address, and may do anything with it.
      if (!isa<llvm::LoadInst>(user))
        written =
            std::max(written, isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user) ? AnyValue
                                                                                      : SomeValues);
      // A volatile load expects a writer that the module does not show.
      else if (llvm::cast<llvm::LoadInst>(user)->isVolatile())
        written = AnyValue;
      isRead = true;
      auto *instruction = dyn_cast<llvm::Instruction>(user);
      global.isReadElsewhere |= !instruction || instruction->getFunction() != &entry;
    }
  global.persistence = isRead ? written : None;
  global.isOutput = global.persistence != None;
}

} // namespace

Slot LlvmDecoder::addressOf(llvm::GlobalVariable &variable) {
  if (auto known = globals.find(&variable); known != globals.end())
    return known->second;
  scalarTypeOf(variable.getType());
  if (!variable.getValueType()->isSized() || variable.getValueType()->isScalableTy())
    undecided("the size of " + variable.getName() + " is not known");
  Global global{variable.getName().str(), spaceNumbered(variable.getAddressSpace()),
                layout.getTypeAllocSize(variable.getValueType())};
  bool isWritable = !variable.isConstant() && variable.getAddressSpace() != constantSpace;
  // Shared memory does not outlast a kernel.
  const llvm::Function &entry = *callers.front();
  bool outlasts = global.space == Space::Global || !entry.hasKernelCallingConv();
  // Other modules have the same `linkonce` variable.
  global.isOutput =
      isWritable && !(outlasts ? variable.hasLocalLinkage() : variable.isDiscardableIfUnused());
  if (!global.isOutput && isWritable && outlasts)
    findPersistence(variable, entry, global);

  if (variable.isDeclarationForLinker())
    global.linkage = Global::Linkage::Imported;
  else if (!variable.isDiscardableIfUnused() || (global.isOutput && !variable.hasLocalLinkage()))
    global.linkage = Global::Linkage::Exported;
  // With none stated, a target may pick what it prefers.
  bool isFromElsewhere = variable.isDeclarationForLinker() && global.space == Space::Global;
  global.declaredAlignment =
      variable.getAlign()
          .value_or(isFromElsewhere ? layout.getPrefTypeAlign(variable.getValueType())
                                    : layout.getABITypeAlign(variable.getValueType()))
          .value();
  if (!variable.getAlign() && variable.isStrongDefinitionForLinker())
    global.preferredAlignment = layout.getPreferredAlign(&variable).value();

  global.startsAsPoison =
      variable.hasInitializer() && isa<llvm::PoisonValue>(variable.getInitializer());
  if (variable.hasInitializer() && global.space == Space::Global) {
    std::optional<std::vector<uint8_t>> bytes = bytesOf(variable, global.size, layout);
    bool keepsInitializer = variable.hasDefinitiveInitializer() &&
                            (variable.isConstant() || variable.hasLocalLinkage());
    if (keepsInitializer && !bytes)
      undecided("the initializer of " + variable.getName() + " is not modelled");
    if (keepsInitializer)
      global.initializer = bytes;
    if (bytes && (global.isOutput || !keepsInitializer))
      global.definition = std::move(*bytes);
  }
  return globals[&variable] = builder.variable(Opcode::GlobalAddress, std::move(global));
}

} // namespace lanecheck::reference
