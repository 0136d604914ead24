#include "oracle/target/dos/helper_program.h"

#include "oracle/target/dos/mailbox.h"

#define LOCKSTEP_DOS_QUOTE(text) #text
#define LOCKSTEP_DOS_TEXT(macro) LOCKSTEP_DOS_QUOTE(macro)

// No mark may pass through arithmetic, since DOSBox would keep a second copy of it for the flags.
// clang-format off
asm(R"(
        .pushsection .rodata
        .code16
lockstep_dos_helper:
        cmpb    $0, 0x80                # The length of the arguments.
        jne     1f
        mov     %cr0, %ecx
        mov     $)" LOCKSTEP_DOS_TEXT(LOCKSTEP_DOS_CR0_MARK) R"(, %eax
        mov     %eax, %cr0
        mov     $)" LOCKSTEP_DOS_TEXT(LOCKSTEP_DOS_CR3_MARK) R"(, %eax
        mov     %eax, %cr3
        mov     $)" LOCKSTEP_DOS_TEXT(LOCKSTEP_DOS_FS_MARK) R"(, %eax
        mov     %ax, %fs
        mov     $)" LOCKSTEP_DOS_TEXT(LOCKSTEP_DOS_GS_MARK) R"(, %eax
        mov     %ax, %gs
        mov     $)" LOCKSTEP_DOS_TEXT(LOCKSTEP_DOS_EBP_MARK) R"(, %ebp
        mov     $)" LOCKSTEP_DOS_TEXT(LOCKSTEP_DOS_ESI_MARK) R"(, %esi
        call    3f
        mov     %ecx, %cr0
        mov     $0, %eax
        mov     %eax, %cr3
        mov     %ax, %fs
        mov     %ax, %gs
        mov     %eax, %ecx
        mov     %eax, %ebp
        mov     %eax, %esi
        ret
1:      mov     $0x4D, %ah              # The exit status of the last program.
        int     $0x21
        mov     %al, %bl
        cld
        mov     $0x1000, %di            # kHelperScreen
        mov     $2000, %cx
        mov     $0x0F, %ah              # The video mode.
        int     $0x10
        push    %ds
        push    $0xB800
        pop     %ds
        xor     %si, %si
        cmp     $3, %al
        je      2f
        xor     %ax, %ax
        rep stosw
2:      rep movsw
        pop     %ds
3:      mov     $0x39, %ah              # Make a folder.
        mov     $0x100 + 4f - lockstep_dos_helper, %dx
        int     $0x21
        ret
4:      .asciz  ")" LOCKSTEP_DOS_SIGNAL R"("
lockstep_dos_helper_end:
        .code64
        .popsection
)");
// clang-format on

extern "C" {
__attribute__((visibility("hidden"))) extern const char lockstep_dos_helper[];
__attribute__((visibility("hidden"))) extern const char lockstep_dos_helper_end[];
}

namespace lockstep::dos {

std::string_view helper_program() { return {lockstep_dos_helper, lockstep_dos_helper_end}; }

}  // namespace lockstep::dos
