# A boot sector with a small game, for a PC with no operating system: land the craft gently.
# It is assembled twice, to run in real mode or (PROTECTED) in 32-bit protected mode.
# The debugger gives the input at `tick`: the keys in memory, and the wind in EBX.

        .set CRAFT,  0x8000             # x, height, vx, vy, fuel: 32 bits each
        .set X,      CRAFT
        .set HEIGHT, CRAFT + 4
        .set VX,     CRAFT + 8
        .set VY,     CRAFT + 12
        .set FUEL,   CRAFT + 16
        .set RANDOM, 0x8014             # set from the seed, before the program starts
        .set RESULT, 0x8018             # 0 flying, 1 landed, 2 crashed
        .set KEYS,   0x8019             # bit 0 left, 1 right, 2 thrust
        .set TRAIL,  0x8020             # the last four heights, newest first, 16 bits each
        .ifdef PROTECTED
        .set TICKS,  0x200000           # out of reach of real mode
        .else
        .set TICKS,  0x801C
        .endif
        .set TICKS_AT, 0x8028           # a pointer to TICKS

        .code16
        .globl start
start:  cli
        xor %ax, %ax
        mov %ax, %ds
        .ifdef PROTECTED
        in $0x92, %al                   # open the A20 gate
        or $2, %al
        and $0xFE, %al
        out %al, $0x92
        lgdt table_pointer
        mov %cr0, %eax
        or $1, %al
        mov %eax, %cr0
        ljmp $8, $flat
        .code32
flat:   mov $16, %ax
        mov %ax, %ds
        .else
        ljmp $0, $flat
flat:
        .endif
        xor %eax, %eax
        mov %eax, X
        mov %eax, VX
        mov %eax, VY
        mov %eax, RESULT
        mov %eax, TRAIL
        mov %eax, TRAIL + 4
        mov %eax, TICKS
        movl $TICKS, TICKS_AT
        movl $4000, HEIGHT
        movl $200, FUEL
        jmp tick

        .org 0xA0
tick:   incl TICKS
        imul $1103515245, RANDOM, %eax  # a gust of 0 or 1, on top of the wind
        add $12345, %eax
        mov %eax, RANDOM
        shr $31, %eax
        add %ebx, %eax
        add %eax, X
        testb $1, KEYS
        jz 1f
        decl VX
1:      testb $2, KEYS
        jz 1f
        incl VX
1:      decl VY
        testb $4, KEYS
        jz 1f
        cmpl $0, FUEL
        je 1f
        decl FUEL
        addl $2, VY
1:      mov VX, %eax
        add %eax, X
        mov TRAIL + 4, %ax
        mov %ax, TRAIL + 6
        mov TRAIL, %eax
        mov %eax, TRAIL + 2
        mov HEIGHT, %eax
        mov %ax, TRAIL
        add VY, %eax
        mov %eax, HEIGHT
        test %eax, %eax
        jg tick
        movb $2, RESULT
        cmpl $-10, VY
        jl tick
        movb $1, RESULT
        jmp tick

        .ifdef PROTECTED
        .balign 8, 0
table:  .quad 0
        .quad 0x00CF9A000000FFFF        # code: all 4 GiB
        .quad 0x00CF92000000FFFF        # data: all 4 GiB
table_pointer:
        .word 23
        .long table
        .endif

        .org 510
        .word 0xAA55
