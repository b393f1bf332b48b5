; The resident monitor. It is loaded into upper memory, loads the game, and stops it when the server says so.
; schema/dosbox/events/monitor.yaml is its protocol, and layout.rs has the server's copy of the offsets below.
; To build it: nasm -o monitor.com monitor.asm

cpu 386
org 100h

UART            equ 2F8h        ; COM2
DEVICE_INDEX    equ 28h
DEVICE_DATA     equ 29h
EMULATED_TIME   equ 4
WATCHDOG        equ 57415444h   ; raises an NMI after so many milliseconds
SYSTEM          equ 0A000h      ; code from this segment up is the BIOS's, DOS's or ours
TRAP_FLAG       equ 1           ; these two are in the flags' upper byte
INTERRUPT_FLAG  equ 2

FOLLOW          equ 1           ; bits of `mode`
RECORD          equ 2
UNTIMED         equ 4

STACK_TOP       equ 1000h
FILE_RING       equ 2000h
FILE_RECORDS    equ 64          ; of 128 bytes
TRACE_RING      equ 4000h
TRACE_RECORDS   equ 512         ; of 24 bytes
MEMORY_END      equ 9000h

%macro place 1
        times %1 - 100h - ($ - $$) db 0
%endmacro

%macro device 1
        mov eax, %1
        out DEVICE_INDEX, eax
%endmacro

%macro stop_with 1
        mov byte [cs:signal], %1
        jmp stop
%endmacro

        jmp near start

; ---- The shared block
        place 104h
        db 'EMUPROBE'
        place 110h
frame:  times 32 db 0                   ; as pushad leaves them
.ds:    dw 0
.es:    dw 0
.fs:    dw 0
.gs:    dw 0
.ss:    dw 0
.ip:    dw 0
.cs:    dw 0
.flags: dw 0
.esp    equ frame + 12
        place 142h
fraction:       dw 0
millis:         dd 0                    ; that the game has run for
frames:         dd 0
last_beat:      dd 0                    ; `millis` at the last NMI
gdt:            dw 0, 0, 0, 0
page_directory: dd 0
        place 160h
stop_frame:     dd 0
stop_millis:    dd 0
previous:       dd 0                    ; the instruction that was last begun
steps_left:     dw 0
watch_count:    dw 0
mode:           db 0
stop_wanted:    db 0
        place 174h
file_head:      dw 0
trace_head:     dw 0
file_tail:      dw 0
trace_tail:     dw 0
mickeys:        dw 0, 0
mouse_result:   dw 0, 0, 0, 0
        place 190h
game_vectors:   dd 0, 0, 0, 0           ; what the game has asked DOS to put in vectors 1 to 3
        place 1A0h
watches:        times 8 * 8 db 0        ; each a far pointer, a size, and the offset of a copy
        place 1E0h
name:           times 96 db 0
tail:           times 128 db 0

; A slot watches one interrupt. The server fills in the old handler, a bit for each AH, and whether the system's own
; calls count.
        place 2C0h
%rep 16
        call near filter
        db 0EAh                         ; jmp far
        times 44 db 0
%endrep

; ---- Interrupt handlers
filter: push bp
        mov bp, sp                      ; then the slot plus 3, ip, cs and flags
        push bx
        push ax
        mov bx, [bp + 2]
        cmp byte [cs:bx + 37], 0
        jne .counts
        cmp word [bp + 6], SYSTEM
        jae .done                       ; with the carry clear
.counts:
        movzx ax, ah
        bt [cs:bx + 5], ax
.done:  pop ax
        pop bx
        pop bp
        jc .stop
        ret
.stop:  pop word [cs:number]
        stop_with 'I'

stepped:
        push bp
        mov bp, sp                      ; then ip, cs and flags
        test byte [cs:mode], FOLLOW
        jnz .ours
        cmp word [cs:steps_left], 0
        jne .ours
        cmp dword [cs:game_vectors + 4], 0
        je .untrap
        pop bp
        jmp far [cs:game_vectors + 4]
.ours:  cmp word [bp + 4], SYSTEM
        jb .in_game
        cmp word [cs:steps_left], 1
        je .count
        ; After `pushf` and a far call, the pushed flags must bring the trap flag back.
        push ax
        mov ax, [bp + 6]
        xor ax, [bp + 12]
        and ah, ~(TRAP_FLAG | INTERRUPT_FLAG)
        test ax, ax
        pop ax
        jnz .untrap
        or byte [bp + 13], TRAP_FLAG
        ; The emulator's built-in BIOS and DOS do not survive being traced.
.untrap:
        and byte [bp + 7], ~TRAP_FLAG
        pop bp
        iret
.in_game:
        or byte [bp + 7], TRAP_FLAG
        call hide_trap_flag
        test byte [cs:mode], RECORD
        jz .compare
        call record
.compare:
        call compare
        jne .change
        cmp word [cs:steps_left], 0
        je .admit
.count: dec word [cs:steps_left]
        jz .step
        ; No interrupt arrives while the trap flag is set, so they are let in here.
.admit: test byte [bp + 7], INTERRUPT_FLAG
        jz .go_on
        sti
        nop
        cli
        call compare
        jne .change_by_handler
.go_on: push dword [bp + 2]
        pop dword [cs:previous]
        pop bp
        cmp byte [cs:stop_wanted], 0
        jne pause_now
        iret
.step:  pop bp
        stop_with 'S'
.change:
        pop bp
        stop_with 'W'
.change_by_handler:
        pop bp
        stop_with 'V'

; Takes it out of what the game has just pushed with `pushf`.
hide_trap_flag:
        push es
        push di
        mov di, [bp + 6]
        cmp di, [bp + 8]
        jne .done
        les di, [bp + 2]
        cmp byte [es:di - 1], 9Ch
        jne .done
        and byte [bp + 9], ~TRAP_FLAG
.done:  pop di
        pop es
        ret

; Clears the zero flag if a watched byte differs from its copy.
compare:
        cmp word [cs:watch_count], 0
        je .none
        pusha
        push es
        cld
        mov bx, watches
        mov dx, [cs:watch_count]
.next:  les di, [cs:bx]
        mov cx, [cs:bx + 4]
        mov si, [cs:bx + 6]
        cs repe cmpsb
        jne .done
        add bx, 8
        dec dx
        jnz .next
.done:  pop es
        popa
.none:  ret

; Adds the registers before the next instruction to the trace. A full ring waits for the server.
record: push di
.wait:  mov di, [cs:trace_head]
        sub di, [cs:trace_tail]
        cmp di, TRACE_RECORDS
        jae .wait
        mov di, [cs:trace_head]
        and di, TRACE_RECORDS - 1
        imul di, 24
        add di, TRACE_RING
        mov [cs:di], ax
        mov [cs:di + 2], bx
        mov [cs:di + 4], cx
        mov [cs:di + 6], dx
        mov [cs:di + 8], si
        pop word [cs:di + 10]
        push word [bp]
        pop word [cs:di + 12]
        mov [cs:di + 14], bp
        add word [cs:di + 14], 8
        push dword [bp + 2]
        pop dword [cs:di + 16]
        push word [bp + 6]
        pop word [cs:di + 20]
        mov di, [cs:di + 10]
        inc word [cs:trace_head]
        ret

trap:   stop_with 'B'

irq3:   push eax
        push dx
        mov al, 63h                     ; the end of this interrupt
        out 20h, al
        mov dx, UART
        in al, dx
        jmp pause_if_wanted

; Comes every emulated millisecond.
nmi:    push eax
        push dx
        test byte [cs:mode], UNTIMED
        jnz pause_if_wanted
        call wind_watchdog
        call advance_clock
        mov eax, [cs:millis]
        mov [cs:last_beat], eax
        cmp eax, [cs:stop_millis]
        jb .retrace
        mov byte [cs:stop_wanted], 1
.retrace:
        call count_retrace
        mov eax, [cs:frames]
        cmp eax, [cs:stop_frame]
        jb pause_if_wanted
        mov byte [cs:stop_wanted], 1

pause_if_wanted:
        push bp
        mov bp, sp                      ; then dx, eax, ip, cs and flags
        mov ax, [bp + 10]
        cmp ax, SYSTEM
        jae .in_system
        ; A call into the system may have come back without the trap flag.
        test byte [cs:mode], FOLLOW
        jz .decide
        or byte [bp + 13], TRAP_FLAG
        jmp .decide
.in_system:
        mov dx, cs
        cmp ax, dx
        je .later                       ; `stepped` will see it
        cmp byte [cs:is_logging], 0
        jne .later                      ; DOS has our registers, not the game's
        mov al, 0Bh                     ; which interrupts are in service
        out 20h, al
        in al, 20h
        mov ah, al
        mov al, 0Ah
        out 20h, al
        test ah, ah
        jz .decide
.later: xor ax, ax
        jmp .leave
.decide:
        cmp byte [cs:stop_wanted], 0
.leave: pop bp
        pop dx
        pop eax
        jnz pause_now
        iret
pause_now:
        stop_with 'P'

wind_watchdog:
        device WATCHDOG
        xor eax, eax
        test byte [cs:mode], UNTIMED
        setz al
        out DEVICE_DATA, eax
        ret

advance_clock:
        device EMULATED_TIME
        in eax, DEVICE_DATA
        xchg eax, [cs:last_time]
        sub eax, [cs:last_time]
        neg eax
        add [cs:fraction], eax
        adc word [cs:fraction + 4], 0
        ret

count_retrace:
        mov dx, 3C2h
        in al, dx
        and al, 80h
        jz .latch
        inc dword [cs:frames]
.latch: mov ah, al                      ; and on into arm_latch

; Has the VGA latch its next retrace. With ah not 0, it forgets one that it has latched.
arm_latch:
        push ds
        push 0
        pop ds
        mov dx, [463h]                  ; the CRTC's port
        pop ds
        in al, dx
        push ax
        mov al, 11h
        out dx, al
        inc dx
        in al, dx
        xor al, 10h
        test ax, 0FF30h
        jz .armed
        and al, 0CFh
        out dx, al
        or al, 10h
        out dx, al
.armed: dec dx
        pop ax
        out dx, al
        ret

; The emulator counts no motion for a mouse that it does not hold, so the server's is added.
int33:  cmp ax, 0Bh
        jne .chain
        pushf
        call far [cs:old33]
        add cx, [cs:mickeys]
        add dx, [cs:mickeys + 2]
        mov dword [cs:mickeys], 0
        iret
.chain: jmp far [cs:old33]

int21:  cmp ah, 25h
        je .set_vector
        cmp ah, 6Ch
        je log_file_call
        cmp ah, 5Bh
        je log_file_call
        cmp ah, 3Ch
        jb .chain
        cmp ah, 46h
        ja .chain
        cmp ah, 43h
        jb log_file_call
        cmp ah, 45h
        jae log_file_call
.chain: jmp far [cs:old21]
.set_vector:
        cmp al, 1
        jb .chain
        cmp al, 3
        ja .chain
        push bx
        push ax
        movzx bx, al
        shl bx, 2
        mov [cs:game_vectors + bx], dx
        mov [cs:game_vectors + bx + 2], ds
        mov ax, cs
        cmp ax, [cs:game_vectors + bx + 2]
        jne .kept
        mov dword [cs:game_vectors + bx], 0     ; it has put ours back
.kept:  pop ax
        pop bx
        iret

; A record: ax bx cx dx ds ip cs before, flags ax dx after, the PSP, the time, and from byte 32 a name.
log_file_call:
        push bp
        mov bp, sp
        push ax
        push dx
        pushf
        call far [cs:old21]
        mov byte [cs:is_logging], 1
        pushad
        push es
        rcr byte [bp + 6], 1            ; the caller gets the carry
        rol byte [bp + 6], 1
.wait:  mov di, [cs:file_head]
        sub di, [cs:file_tail]
        cmp di, FILE_RECORDS
        jae .wait
        mov di, [cs:file_head]
        and di, FILE_RECORDS - 1
        shl di, 7
        add di, FILE_RING
        push cs
        pop es
        mov [cs:di + 16], ax
        mov [cs:di + 18], dx
        mov ax, [bp - 2]
        mov dx, [bp - 4]
        mov [cs:di], ax
        mov [cs:di + 2], bx
        mov [cs:di + 4], cx
        mov [cs:di + 6], dx
        mov [cs:di + 8], ds
        mov ecx, [bp + 2]
        mov [cs:di + 10], ecx
        mov cx, [bp + 6]
        mov [cs:di + 14], cx
        cmp ah, 6Ch
        je .name
        mov si, dx
        cmp ah, 5Bh
        je .name
        cmp ah, 3Dh
        ja .finish
.name:  pusha
        add di, 32
        pusha
        mov cx, 95
        cld
        rep movsb
        popa
        test byte [bp + 6], 1
        jnz .named
        mov ah, 60h                     ; its full path
        pushf
        call far [cs:old21]
.named: popa
.finish:
        mov ah, 62h
        pushf
        call far [cs:old21]
        mov [cs:di + 20], bx
        call advance_clock
        mov eax, [cs:millis]
        mov [cs:di + 22], eax
        inc word [cs:file_head]
        pop es
        popad
        mov byte [cs:is_logging], 0
        mov sp, bp
        cmp word [bp + 4], SYSTEM
        pop bp
        jae .return
        cmp byte [cs:stop_wanted], 0
        jne pause_now
.return:
        iret

; ---- While the game is stopped
stop:   pop dword [cs:frame.ip]
        pop word [cs:frame.flags]
        mov [cs:frame.ss], ss
        mov [cs:game_esp], esp
        mov [cs:frame.ds], ds
        mov [cs:frame.es], es
        mov [cs:frame.fs], fs
        mov [cs:frame.gs], gs
        lss sp, [cs:frame_end]
        pushad
        mov eax, [cs:game_esp]
        mov [cs:frame.esp], eax
        and byte [cs:frame.flags + 1], ~TRAP_FLAG
report: cli
        cld
        mov ax, cs
        mov ds, ax
        mov ss, ax
        mov sp, STACK_TOP
        call advance_clock
        test byte [mode], UNTIMED
        jnz .counted
        call count_retrace
.counted:
        call is_tick_waiting
        setnz [had_tick]
        o32 sgdt [gdt]
        mov eax, cr3
        mov [page_directory], eax
        ; The game may have probed the port.
        mov si, uart_setup
.setup: lodsw
        mov dx, UART
        add dl, ah
        out dx, al
        cmp si, uart_setup.end
        jb .setup
        mov bl, [signal]
        movzx eax, word [number]
send:   xchg eax, ebx
        call put
        mov cx, 4
.byte:  mov al, bl
        call put
        shr ebx, 8
        loop .byte
next:   call get
        test al, al                     ; a request to stop that came late
        jz next
        mov bl, al
        push cs
        pop es
        mov di, request
        mov cx, 12
.byte:  call get
        stosb
        loop .byte
        mov edx, [request]
        mov eax, [request + 4]
        mov ecx, [request + 8]
        mov si, requests - 3
.find:  add si, 3
        cmp si, requests.end
        jae next
        cmp [si], bl
        jne .find
        call [si + 1]
        mov bl, 'K'
        jmp send

requests:
%macro serve 2
        db %1
        dw %2
%endmacro
        serve 'i', read_port
        serve 'o', write_port
        serve 'r', read_device
        serve 'w', write_device
        serve 'c', copy
        serve 'm', call_mouse
        serve 'l', load
        serve 'g', go
.end:

read_port:
        in al, dx
        ret

write_port:
        cmp cl, 2
        ja .four
        je .two
        out dx, al
        ret
.two:   out dx, ax
        ret
.four:  out dx, eax
        ret

read_device:
        device edx
        in eax, DEVICE_DATA
        ret

write_device:
        device edx
        mov eax, [request + 4]
        out DEVICE_DATA, eax
        ret

copy:   push ds
        les di, [request + 4]
        lds si, [request]
        shr cx, 1
        rep movsw
        adc cx, cx
        rep movsb
        pop ds
        ret

call_mouse:
        mov ax, [request]
        mov bx, [request + 2]
        mov cx, [request + 4]
        mov dx, [request + 6]
        pushf
        call far [old33]
        mov [mouse_result], ax
        mov [mouse_result + 2], bx
        mov [mouse_result + 4], cx
        mov [mouse_result + 6], dx
        ret

; Clears the zero flag if the timer's interrupt waits to be served.
is_tick_waiting:
        mov al, 0Ah
        out 20h, al
        in al, 20h
        test al, 1
        ret

; The timer goes on during a stop, and the game would get a tick from each.
forget_tick:
        test byte [mode], UNTIMED       ; an extender may have moved the vector
        jnz .done
        cmp byte [had_tick], 0
        jne .done
        call is_tick_waiting
        jz .done
        push 0
        pop es
        push dword [es:8 * 4]
        mov word [es:8 * 4], .take
        mov [es:8 * 4 + 2], cs
        in al, 21h
        mov ah, al
        mov al, 0FEh
        out 21h, al
        pushf                           ; after a stop by the NMI, nothing comes in before an iret
        push cs
        push .admit
        mov cx, 4                       ; another NMI may come first
        iret
.admit: sti
        nop
        cli
        loop .admit
        mov al, ah
        out 21h, al
        pop dword [es:8 * 4]
.done:  ret
.take:  mov al, 60h                     ; the end of this interrupt
        out 20h, al
        iret

go:     mov ah, 1
        call arm_latch
        device EMULATED_TIME
        in eax, DEVICE_DATA
        mov [last_time], eax
        call forget_tick
        call wind_watchdog
        mov dx, UART + 1
        mov al, 1
        out dx, al
        mov sp, frame
        popad
        mov es, [frame.es]
        mov fs, [frame.fs]
        mov gs, [frame.gs]
        mov ss, [frame.ss]
        mov esp, [frame.esp]
        push word [frame.flags]
        push dword [frame.ip]
        mov ds, [frame.ds]
        iret

get:    mov dx, UART + 5
.wait:  in al, dx
        test al, 1
        jz .wait
        mov dx, UART
        in al, dx
        ret

put:    mov ah, al
        mov dx, UART + 5
.wait:  in al, dx
        test al, 20h
        jz .wait
        mov al, ah
        mov dx, UART
        out dx, al
        ret

; ---- The game's beginning and end
load:   mov si, tail + 1
        mov di, 5Ch
        mov ax, 2901h                   ; the first two arguments, as file control blocks
        int 21h
        mov di, 6Ch
        mov ax, 2901h
        int 21h
        mov [parameters + 4], cs
        mov [parameters + 8], cs
        mov [parameters + 12], cs
        mov dx, name
        mov bx, parameters
        mov ax, 4B01h                   ; load, and do not run
        int 21h
        mov [cs:number], ax
        mov byte [cs:signal], 'N'
        jc report
        mov ah, 62h
        int 21h
        mov es, bx
        mov word [es:0Ah], exited
        mov [es:0Ch], cs
        mov [cs:number], bx
        mov ax, [cs:parameters + 14]
        add ax, 2                       ; DOS has pushed the game's first AX
        mov [cs:frame.esp], ax
        mov ax, [cs:parameters + 16]
        mov [cs:frame.ss], ax
        mov eax, [cs:parameters + 18]
        mov [cs:frame.ip], eax
        mov byte [cs:signal], 'E'
        jmp report

exited: cli
        mov byte [cs:mode], UNTIMED
        mov byte [cs:stop_wanted], 0
        lss sp, [cs:own_stack]
        mov ah, 4Dh
        pushf
        call far [cs:old21]
        mov [cs:number], ax
        mov byte [cs:signal], 'X'
        jmp report

%macro hook 2
        mov word [es:%1 * 4], %2
        mov [es:%1 * 4 + 2], cs
%endmacro

start:  mov sp, STACK_TOP
        mov [frame_end + 2], cs
        mov [own_stack + 2], cs
        mov bx, MEMORY_END / 16
        mov ah, 4Ah
        int 21h
        ; Loading us high has left DOS with a taste for upper memory.
        xor bx, bx
        mov ax, 5801h
        int 21h
        xor bx, bx
        mov ax, 5803h
        int 21h
        cli
        push 0
        pop es
        mov eax, [es:21h * 4]
        mov [old21], eax
        mov eax, [es:33h * 4]
        mov [old33], eax
        hook 1, stepped
        hook 2, nmi
        hook 3, trap
        hook 0Bh, irq3
        hook 21h, int21
        hook 33h, int33
        in al, 21h
        and al, 0F7h
        out 21h, al
        mov [number], cs
        mov byte [signal], 'H'
        jmp report

; Each a value and the register that gets it: the fastest rate, eight bits, and no interrupt.
uart_setup:     db 80h, 3, 1, 0, 0, 1, 3, 3, 0Bh, 4, 0, 1
.end:
signal:         db 0
is_logging:     db 0
had_tick:       db 0
number:         dw 0
request:        times 12 db 0
old21:          dd 0
old33:          dd 0
last_time:      dd 0
game_esp:       dd 0
frame_end:      dw frame + 32, 0
own_stack:      dw STACK_TOP, 0
parameters:     dw 0, tail, 0, 5Ch, 0, 6Ch, 0, 0, 0, 0, 0

%if $ - $$ + 100h > STACK_TOP - 200h
%error The code has grown into the stack.
%endif
