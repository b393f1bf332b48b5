; What games do to a debugger. The first letter of the command line chooses a trial.
; To build it: nasm -o TRIALS.COM trials.asm

[map symbols trials.map]
cpu 386
org 100h

        mov al, [82h]
        mov si, trials - 3
.find:  add si, 3
        cmp al, [si]
        jne .find
        push 0
        pop fs
        call [si + 1]
idle:   inc word [rounds]
idle_again:
        jmp idle

%macro trial 2
        db %1
        dw %2
%endmacro
trials: trial 'a', take_all_vectors
        trial 'b', descend
        trial 'c', hang
        trial 'd', set_vectors_by_dos
        trial 'e', tidy_saves
        trial 'f', read_bytes
        trial 'g', read_for_ever
        trial 'i', tick_in_handler
        trial 'k', log_scan_codes
        trial 'l', echo_line
        trial 'm', mask_interrupts
        trial 'n', work_in_32_bits
        trial 'o', count_motion
        trial 'p', visit_protected_mode
        trial 'r', limit_mouse
        trial 's', write_to_com2
        trial 't', keep_flags
        trial 'v', take_debug_vectors
        trial 'x', set_large_mode

%macro take 2
        mov word [fs:%1 * 4], %2
        mov [fs:%1 * 4 + 2], cs
%endmacro

take_all_vectors:
        take 2, nothing
        take 0Bh, nothing
take_debug_vectors:
        take 1, nothing
        take 3, nothing
        ret

hang:   cli
        jmp $

set_vectors_by_dos:
        mov dx, count
        mov ax, 2501h
.next:  int 21h
        inc ax
        cmp al, 3
        jbe .next
        int3
        ret

read_bytes:
        mov ax, 3D00h
        mov dx, missing
        int 21h
        mov ax, 3D00h
        mov dx, own_name
        int 21h
        xchg bx, ax
        mov ax, 4200h
        xor cx, cx
        mov dx, 5
        int 21h
        mov si, 300
.next:  mov ah, 3Fh
        mov cx, 1
        mov dx, log
        int 21h
        dec si
        jnz .next
        ret

read_for_ever:
        mov ax, 3D00h
        mov dx, own_name
        int 21h
        xchg bx, ax
.next:  mov ah, 3Fh
        mov cx, 1
        mov dx, log
        int 21h
        jmp .next

; Exits with the number of calls that did not end as they should.
tidy_saves:
        mov ah, 56h
        mov dx, save
        mov di, backup
        int 21h
        adc byte [counter], 0
        mov ah, 41h
        mov dx, backup
        int 21h
        adc byte [counter], 0
        mov ax, 3D00h
        mov dx, save
        int 21h
        cmc
        mov ax, 4C00h
        adc al, [counter]
        int 21h

descend:
        mov cx, 3
deeper: dec cx
        jz back_up
calls_itself:
        call deeper
back_up:
        ret

keep_flags:
        mov ah, 30h
        int 21h
        pushf
        pop word [log]
        pushf
        pop word [log + 2]
        mov ah, 30h
        pushf
        call far [fs:21h * 4]
        nop
after_far_call:
        inc word [counter]
        ret

tick_in_handler:
        take 1Ch, count
        ret

log_scan_codes:
        take 9, key
        ret

echo_line:
        mov byte [log], 200
        mov dx, log
        mov ah, 0Ah
        int 21h
after_line:
        mov al, [log + 1]
        mov ah, 4Ch
        int 21h

mask_interrupts:
        mov al, 0FFh
        out 21h, al
        ret

count_motion:
        mov ax, 0Bh
        int 33h
        add [log], cx
        add [log + 2], dx
        jmp count_motion

; As an extender does before it leaves real mode. Its three segments all begin at ours.
prepare_protected_mode:
        mov ax, 1687h
        int 2Fh
        mov [back_in_real_mode - 2], cs
        mov eax, cs
        shl eax, 4
        or [gdt + 8 + 2], eax
        or [gdt + 16 + 2], eax
        or [gdt + 24 + 2], eax
        add eax, gdt
        mov [gdt + 2], eax
        lgdt [gdt]
        ret

visit_protected_mode:
        call prepare_protected_mode
        call spend_a_while_protected
        jmp log_scan_codes

work_in_32_bits:
        call prepare_protected_mode
.again: call spend_a_while_protected
        jmp .again

spend_a_while_protected:
        cli
        mov eax, cr0
        inc ax
        mov cr0, eax
        jmp 16:protected
bits 32
protected:
        mov ax, 8
        mov ds, ax
        mov ecx, 5000
each_round:
        call bump
after_bump:
        loop each_round
        jmp 24:leave_protected
bump:   inc word [rounds]
        ret
bits 16
leave_protected:
        mov eax, cr0
        dec ax
        mov cr0, eax
        jmp 0:back_in_real_mode
back_in_real_mode:
        push cs
        pop ds
        sti
        nop
        ret

limit_mouse:
        mov ax, 7
        xor cx, cx
        xor dx, dx
        int 33h
        ret

write_to_com2:
        mov dx, 2F8h
        mov al, 'z'
        out dx, al
        jmp write_to_com2

set_large_mode:
        mov ax, 4F02h
        mov bx, 107h                    ; 1280 by 1024
        int 10h
        ret

key:    push ax
        push bx
        in al, 60h
        mov bx, [cs:counter]
        mov [cs:log + bx], al
        mov al, 20h
        out 20h, al
        pop bx
        pop ax
count:  inc word [cs:counter]
nothing:
        iret

missing:        db 'NONE.DAT', 0
save:           db 'SAVES\OLD.SAV', 0
backup:         db 'SAVES\OLD.BAK', 0
own_name:       db 'trials.com', 0
gdt:            dw 31, 0, 0, 0
                dw 0FFFFh, 0, 9200h, 0
                dw 0FFFFh, 0, 9A00h, 40h
                dw 0FFFFh, 0, 9A00h, 0
rounds:         dw 0
counter:        dw 0
log:            times 256 db 0
