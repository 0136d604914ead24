/* The agent's way in, and how it follows and changes the program's modules. */
#include "agent.h"

struct AgentMailbox mailbox;
extern struct AgentMailbox lockstep_mailbox
    __attribute__((alias("mailbox"), visibility("default")));

/* Places in Windows' records, counted in words. */
enum { kTebSelf = 6, kTebProcess = 12, kTebLastError = 13, kProcessLoader = 3 };
enum { kEntryBase = 6, kEntryNameLength = 11, kEntryName = 12 };
enum { kExports = 0, kImports = 1, kReadWriteExecute = 0x40, kModuleLoaded = 1 };

struct ModuleChange {
  unsigned flags;
  void *path, *name;
  char* base;
};

static Word* main_thread;
static int(WINAPI* protect)(Word process, void** start, Word* size, unsigned access, unsigned* old);

static Word* this_thread(void) {
  Word* block;
#ifdef __x86_64__
  __asm__ volatile("mov %%gs:%c1, %0" : "=r"(block) : "i"(kTebSelf * sizeof(Word)));
#else
  __asm__ volatile("mov %%fs:%c1, %0" : "=r"(block) : "i"(kTebSelf * sizeof(Word)));
#endif
  return block;
}

int is_main_thread(void) { return this_thread() == main_thread; }

int is_same(const char* a, const char* b) {
  while (*a != 0 && *a == *b) ++a, ++b;
  return *a == *b;
}

/* The place and the size of one of the module's tables. */
static const unsigned* directory(const char* module, int index) {
  const char* header = module + *(const unsigned*)(module + 0x3C);
  return (const unsigned*)(header + (sizeof(Word) == 8 ? 136 : 120)) + 2 * index;
}

void* find_export(char* module, const char* name) {
  const unsigned* range = directory(module, kExports);
  const unsigned* table = (const unsigned*)(module + range[0]);
  for (unsigned at = 0; range[0] != 0 && at < table[6]; ++at) {
    if (!is_same(module + ((const unsigned*)(module + table[8]))[at], name)) continue;
    const unsigned number = ((const unsigned short*)(module + table[9]))[at];
    const unsigned place = ((const unsigned*)(module + table[7]))[number];
    return place - range[0] < range[1] ? 0 : module + place;
  }
  return 0;
}

static void patch(void* place, const void* bytes, Word size) {
  void* start = place;
  Word span = size;
  unsigned access = 0;
  protect(~(Word)0, &start, &span, kReadWriteExecute, &access);
  for (Word at = 0; at < size; ++at) ((volatile char*)place)[at] = ((const char*)bytes)[at];
  protect(~(Word)0, &start, &span, access, &access);
}

void replace_export(char* module, const char* name, void* replacement) {
  /* mov ax, TARGET and jmp ax, at the width of a pointer. Wine aligns its functions to 16 bytes. */
  const struct __attribute__((packed)) {
    unsigned char wide, move;
    void* target;
    unsigned char jump[2];
  } code = {sizeof(Word) == 8 ? 0x48 : 0x90, 0xB8, replacement, {0xFF, 0xE0}};
  void* function = find_export(module, name);
  if (function != 0) patch(function, &code, sizeof code);
}

void* replace_import(char* module, const char* name, void* replacement) {
  const unsigned* library = (const unsigned*)(module + directory(module, kImports)[0]);
  for (; library[0] != 0; library += 5) {
    const Word* names = (const Word*)(module + library[0]);
    for (void** slot = (void**)(module + library[4]); *names != 0; ++names, ++slot) {
      if ((long)*names < 0 || !is_same(module + *names + 2, name)) continue;
      void* before = *slot;
      patch(slot, &replacement, sizeof replacement);
      return before;
    }
  }
  return 0;
}

EXPORTED void lockstep_asked_for_debugger(void) { STOP_HERE(); }
EXPORTED void lockstep_modules_changed(void) { STOP_HERE(); }
EXPORTED void lockstep_served(void) { STOP_HERE(); }

/* Lockstep is a debugger, and does not hide it. */
static int WINAPI is_debugger_present(void) {
  lockstep_asked_for_debugger();
  return 1;
}

static int WINAPI check_debugger(Word process, int* is_present) {
  if (is_present != 0) *is_present = process == ~(Word)0 && is_debugger_present();
  return is_present != 0;
}

static void hook_module(const char* name, char* module) {
  if (is_same(name, "kernelbase.dll")) {
    replace_export(module, "IsDebuggerPresent", is_debugger_present);
    replace_export(module, "CheckRemoteDebuggerPresent", check_debugger);
  }
  if (is_same(name, "user32.dll")) {
    find_input_functions(module);
    hook_messages(module);
  }
  if (mailbox.has_virtual_clock) hook_clock(name, module);
}

/* Lists the modules, but for one that is about to go. */
static void list_modules(const char* leaving) {
  const char* loader = ((char**)this_thread()[kTebProcess])[kProcessLoader];
  const Word* head = (const Word*)(loader + 8 + sizeof(Word));
  struct AgentModule* listed = mailbox.modules;
  for (const Word* entry = (const Word*)*head;
       entry != head && listed < mailbox.modules + kAgentModules - 1; entry = (const Word*)*entry) {
    if (entry[kEntryBase] == (Word)leaving) continue;
    const unsigned short* name = (const unsigned short*)entry[kEntryName];
    const unsigned length = (unsigned short)entry[kEntryNameLength] / 2;
    unsigned at = 0;
    for (; at < length && at < sizeof listed->name - 1; ++at) {
      listed->name[at] = (char)(name[at] >= 'A' && name[at] <= 'Z' ? name[at] + 32 : name[at]);
    }
    listed->name[at] = 0;
    listed++->base = entry[kEntryBase];
  }
  listed->name[0] = 0;
}

/* It comes before the module's own first code, also for those that the program starts with. */
static void WINAPI on_module_change(unsigned reason, const struct ModuleChange* change, void* own) {
  (void)own;
  list_modules(reason == kModuleLoaded ? 0 : change->base);
  for (const struct AgentModule* listed = mailbox.modules; listed->name[0] != 0; ++listed) {
    if (listed->base == (Word)change->base) hook_module(listed->name, change->base);
  }
  lockstep_modules_changed();
}

/* At kernel32's entry point, when only it and the two modules below it have begun. */
static void begin(void) {
  int(WINAPI * follow_modules)(unsigned flags, void* callback, void* own, void** cookie) = 0;
  void* cookie = 0;
  main_thread = this_thread();
  list_modules(0);
  static const char* const kBegun[] = {"ntdll.dll", "kernelbase.dll", "kernel32.dll"};
  for (unsigned at = 0; at < sizeof kBegun / sizeof *kBegun; ++at) {
    const struct AgentModule* listed = mailbox.modules;
    while (!is_same(listed->name, kBegun[at])) ++listed;
    char* module = (char*)(Word)listed->base;
    if (at == 0) {
      FIND(module, protect, "NtProtectVirtualMemory");
      FIND(module, follow_modules, "LdrRegisterDllNotification");
    }
    hook_module(listed->name, module);
  }
  follow_modules(0, on_module_change, 0, &cookie);
}

/* Lockstep sends a stopped thread here, and puts its registers back at lockstep_served. */
EXPORTED __attribute__((force_align_arg_pointer)) void lockstep_serve(void) {
  struct __attribute__((aligned(16))) {
    char bytes[512];
  } floating_point;
  __asm__ volatile("fxsave %0; fninit; cld" : "=m"(floating_point));
  const Word last_error = this_thread()[kTebLastError];
  main_thread == 0 ? begin() : send_input();
  this_thread()[kTebLastError] = last_error;
  __asm__ volatile("fxrstor %0" : : "m"(floating_point));
  for (;;) lockstep_served();
}
