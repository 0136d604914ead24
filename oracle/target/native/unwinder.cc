#include "oracle/target/native/unwinder.h"

#include <elfutils/libdwfl.h>

namespace lockstep::native {
namespace {

constexpr std::size_t kDeepestStack = 64;

// libdwfl's own search could ask a server on the network.
int find_no_debug_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/,
                       Dwarf_Addr /*base*/, const char* /*file*/, const char* /*link*/,
                       GElf_Word /*checksum*/, char** /*found*/) {
  return -1;
}

pid_t no_next_thread(Dwfl* /*session*/, void* /*tracer*/, void** /*thread*/) { return 0; }

bool stopped_thread(Dwfl* /*session*/, pid_t /*id*/, void* tracer, void** thread) {
  *thread = tracer;
  return true;
}

bool read_stack_word(Dwfl* /*session*/, Dwarf_Addr address, Dwarf_Word* word, void* context) {
  Tracer& tracer = *static_cast<Tracer*>(context);
  *word = 0;
  return tracer.memory()
      .read(address, {reinterpret_cast<std::uint8_t*>(word), tracer.word_size()})
      .ok();
}

// In the order in which DWARF numbers them.
bool give_registers(Dwfl_Thread* thread, void* context) {
  Tracer& tracer = *static_cast<Tracer*>(context);
  const user_regs_struct& now = tracer.thread().registers();
  const std::vector<Dwarf_Word> wide = {now.rax, now.rdx, now.rcx, now.rbx, now.rsi, now.rdi,
                                        now.rbp, now.rsp, now.r8,  now.r9,  now.r10, now.r11,
                                        now.r12, now.r13, now.r14, now.r15, now.rip};
  const std::vector<Dwarf_Word> narrow = {now.rax, now.rcx, now.rdx, now.rbx, now.rsp,
                                          now.rbp, now.rsi, now.rdi, now.rip};
  const std::vector<Dwarf_Word>& values = tracer.word_size() == 8 ? wide : narrow;
  return dwfl_thread_state_registers(thread, 0, static_cast<unsigned>(values.size()),
                                     values.data());
}

int add_frame(Dwfl_Frame* frame, void* context) {
  auto& addresses = *static_cast<std::vector<std::uint64_t>*>(context);
  Dwarf_Addr address = 0;
  bool is_exact = false;
  if (!dwfl_frame_pc(frame, &address, &is_exact)) return DWARF_CB_ABORT;
  addresses.push_back(is_exact ? address : address - 1);
  return addresses.size() < kDeepestStack ? DWARF_CB_OK : DWARF_CB_ABORT;
}

constexpr Dwfl_Callbacks kModuleCallbacks{.find_elf = dwfl_linux_proc_find_elf,
                                          .find_debuginfo = find_no_debug_file};
constexpr Dwfl_Thread_Callbacks kThreadCallbacks{.next_thread = no_next_thread,
                                                 .get_thread = stopped_thread,
                                                 .memory_read = read_stack_word,
                                                 .set_initial_registers = give_registers};

}  // namespace

struct Unwinder::Impl {
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session{nullptr, dwfl_end};
  std::string mappings;
};

Unwinder::Unwinder() : impl_(std::make_unique<Impl>()) {}
Unwinder::~Unwinder() = default;

std::vector<std::uint64_t> Unwinder::stack(Tracer& tracer, const std::string& mappings,
                                           std::uint64_t behind) {
  if (std::exchange(impl_->mappings, mappings) != mappings) {
    impl_->session.reset(dwfl_begin(&kModuleCallbacks));
    dwfl_linux_proc_report(impl_->session.get(), tracer.process());
    dwfl_report_end(impl_->session.get(), nullptr, nullptr);
    dwfl_attach_state(impl_->session.get(), nullptr, tracer.process(), &kThreadCallbacks, &tracer);
  }
  // It fails at the bottom of most stacks, and what it has found until then is right.
  std::vector<std::uint64_t> addresses;
  dwfl_getthread_frames(impl_->session.get(), tracer.thread().id(), add_frame, &addresses);
  if (addresses.empty()) addresses.push_back(tracer.thread().registers().rip);
  addresses[0] -= behind;
  return addresses;
}

}  // namespace lockstep::native
