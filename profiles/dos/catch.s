# Catch: a small DOS game. The arrow keys move the player, and the left mouse button puts it at the
# pointer. Space and the right button move the coin. Five coins win, and Escape gives up.
#
# As it stands this is a .COM for real mode. With PROTECTED it is an .EXE whose rules run as 32-bit
# code above the first megabyte, and which goes back to real mode for its input, as a DOS extender
# does. With PAGED too, that code is at a linear address that is not its physical one.

        .set    TICK, 0x400             # Offsets in the program's image.
        .set    STATE, 0x600
        .set    X, STATE                # Each has 32 bits.
        .set    Y, STATE + 4
        .set    COIN_X, STATE + 8
        .set    COIN_Y, STATE + 12
        .set    SCORE, STATE + 16
        .set    RANDOM, STATE + 20
        .set    FRAMES, STATE + 24
        .set    MOUSE_X, 0x640          # The input stays in the first megabyte.
        .set    MOUSE_Y, 0x644
        .set    BUTTONS, 0x648
        .set    ENDING, 0x64C           # The exit status plus one, once the game is over.
        .set    KEYS, 0x680             # By scan code.
        .set    SIZE, 0x800

        .set    PHYSICAL, 0x200000
.ifdef PAGED
        .set    LINEAR, 0x10000000
.else
        .set    LINEAR, PHYSICAL
.endif
        .set    DIRECTORY, 0x300000     # Then the table of the first 4 MiB, and the game's own.

.ifdef PROTECTED
        .ascii  "MZ"
        .word   32, SIZE / 512 + 1, 0, 2, 0x40, 0x40    # Sizes, with no relocations.
        .word   0, SIZE + 0x400, 0, 0, 0, 0x1C, 0       # SS, SP, a checksum, IP and CS.
        .org    32
image:
.else
        .set    image, . - 0x100
.endif

        .code16
        push    %cs
        pop     %ds
        mov     $2, %ah                 # The seed is the time of day, in BCD.
        int     $0x1A
        mov     %dh, RANDOM
        mov     %cx, RANDOM + 1
        mov     $0x13, %ax
        int     $0x10
        xor     %ax, %ax
        int     $0x33
        mov     $0x3509, %ax
        int     $0x21
        push    %es
        push    %bx
        mov     $on_key - image, %dx
        mov     $0x2509, %ax
        int     $0x21
        mov     $10, %cx
1:      call    wait_for_frame
        loop    1b
.ifdef PROTECTED
        call    prepare
.endif
play:   call    run_rules
        mov     ENDING, %al
        test    %al, %al
        jnz     finish
        call    wait_for_frame
        mov     $3, %ax
        int     $0x33
        shr     %cx
        mov     %cx, MOUSE_X
        mov     %dx, MOUSE_Y
        mov     %bx, BUTTONS
        jmp     play
finish: pop     %dx
        pop     %ds
        mov     $0x2509, %ax
        int     $0x21
        mov     $3, %ax
        int     $0x10
        push    %cs
        pop     %ds
        mov     $farewell - image, %dx
        mov     $9, %ah
        int     $0x21
        mov     ENDING, %al
        dec     %al
        mov     $0x4C, %ah
        int     $0x21
farewell:
        .ascii  "Thank you for playing Catch.\r\n$"

wait_for_frame:
        mov     $0x3DA, %dx
1:      in      %dx, %al
        test    $8, %al
        jnz     1b
2:      in      %dx, %al
        test    $8, %al
        jz      2b
        ret

on_key: push    %ax
        push    %bx
        in      $0x60, %al
        mov     %ax, %bx
        and     $0x7F, %bx
        test    $0x80, %al
        setz    %cs:KEYS(%bx)
        mov     $0x20, %al
        out     %al, $0x20
        pop     %bx
        pop     %ax
        iret

# The rules find the state at %ebp, the input at %esi and the screen at %es:%edi.
.ifndef PROTECTED
run_rules:
        push    $0xA000
        pop     %es
        xor     %ebp, %ebp
        xor     %esi, %esi
        xor     %edi, %edi
        call    rules
        ret
.else
prepare:
        in      $0x92, %al              # The address line 20.
        or      $2, %al
        out     %al, $0x92
        xor     %eax, %eax
        mov     %cs, %ax
        mov     %ax, back + 2 - image
        shl     $4, %eax
        mov     %eax, low - image
        add     %eax, table + 2 - image
        add     %eax, entry - image
        or      %eax, code16 + 2 - image
        ret

run_rules:
        cli
        mov     %sp, stack - image
        mov     low - image, %esi
        lgdtl   table - image
        mov     %cr0, %eax
        or      $1, %al
        mov     %eax, %cr0
        ljmpl   *entry - image

        .code32
enter:  mov     $16, %eax
        mov     %eax, %ds
        mov     %eax, %es
        mov     %eax, %ss
        lea     SIZE + 0x200(%esi), %esp
        btsl    $0, is_loaded - image(%esi)
        jc      1f
        push    %esi
        mov     $PHYSICAL, %edi
        mov     $SIZE, %ecx
        cld
        rep movsb
        pop     %esi
.ifdef PAGED
        mov     $DIRECTORY + 0x1000, %edi
        mov     $3, %eax
2:      stosl
        add     $0x1000, %eax
        cmp     $0x400003, %eax
        jne     2b
        movl    $DIRECTORY + 0x1003, DIRECTORY
        mov     $DIRECTORY, %eax
        mov     %eax, %cr3
        movl    $DIRECTORY + 0x2003, DIRECTORY + (LINEAR >> 20)
        movl    $PHYSICAL + 3, DIRECTORY + 0x2000
1:      mov     %cr0, %eax
        bts     $31, %eax
        mov     %eax, %cr0
.else
1:
.endif
        mov     $LINEAR, %ebp
        mov     $0xA0000, %edi
        lea     rules - image(%ebp), %eax
        call    *%eax
        ljmp    $24, $leave - image

        .code16
leave:  mov     $32, %ax
        mov     %ax, %ds
        mov     %ax, %es
        mov     %ax, %ss
        mov     %cr0, %eax
        and     $0x7FFFFFFE, %eax
        mov     %eax, %cr0
        ljmp    *%cs:back - image
1:      mov     %cs, %ax
        mov     %ax, %ds
        mov     %ax, %ss
        movzwl  stack - image, %esp
        sti
        ret

back:   .word   1b - image, 0
entry:  .long   enter - image
        .word   8
low:    .long   0
stack:  .word   0
is_loaded:
        .long   0
table:  .word   39
        .long   descriptors - image
descriptors:
        .quad   0, 0x00CF9A000000FFFF, 0x00CF92000000FFFF
code16: .quad   0x00009A000000FFFF, 0x000092000000FFFF
        .code32
.endif

        .macro  move, less, more, place, last
        movzbl  KEYS + \more(%esi), %eax
        movzbl  KEYS + \less(%esi), %ecx
        sub     %ecx, %eax
        shl     $2, %eax
        add     %ds:\place(%ebp), %eax
        cmp     $\last, %eax
        ja      1f
        mov     %eax, %ds:\place(%ebp)
1:
        .endm

        .macro  draw, place, range
        imul    $22695477, %ds:RANDOM(%ebp), %eax
        inc     %eax
        mov     %eax, %ds:RANDOM(%ebp)
        shr     $16, %eax
        xor     %edx, %edx
        mov     $\range, %ecx
        div     %ecx
        mov     %edx, %ds:\place(%ebp)
        .endm

        .macro  plot, x, color
        imul    $320, %ds:\x + 4(%ebp), %eax
        add     %ds:\x(%ebp), %eax
        movb    $\color, %es:(%edi, %eax)
        .endm

        .macro  unless_near, a, b, label
        mov     %ds:\a(%ebp), %eax
        sub     %ds:\b(%ebp), %eax
        add     $40, %eax
        cmp     $80, %eax
        ja      \label
        .endm

rules:  plot    X, 0
        plot    COIN_X, 0
        cmpl    $0, %ds:FRAMES(%ebp)
        je      new_coin
        move    0x4B, 0x4D, X, 319
        move    0x48, 0x50, Y, 199
        testb   $1, BUTTONS(%esi)
        jz      1f
        mov     MOUSE_X(%esi), %eax
        mov     %eax, %ds:X(%ebp)
        mov     MOUSE_Y(%esi), %eax
        mov     %eax, %ds:Y(%ebp)
1:      testb   $2, BUTTONS(%esi)
        jnz     new_coin
        cmpb    $0, KEYS + 0x39(%esi)
        jne     new_coin
        unless_near X, COIN_X, show
        unless_near Y, COIN_Y, show
        incl    %ds:SCORE(%ebp)
new_coin:
        draw    COIN_X, 320
        draw    COIN_Y, 200
show:   plot    COIN_X, 14
        plot    X, 15
        incl    %ds:FRAMES(%ebp)
        cmpb    $0, KEYS + 1(%esi)
        je      1f
        movb    $2, ENDING(%esi)
1:      cmpl    $5, %ds:SCORE(%ebp)
        jne     tick
        movb    $1, ENDING(%esi)
        jmp     tick

        .org    image + TICK
tick:   ret

        .org    image + STATE
        .long   160, 100
        .org    image + SIZE
