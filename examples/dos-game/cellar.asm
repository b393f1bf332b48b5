; The Cellar: a story in Traditional Chinese, a line at a time.
; build.py assembles it, and defines the layout of its files: COUNT_AT, FIRST_OFFSET, RECORD_SHIFT and GLYPH_ROOM.

[map symbols cellar.map]
cpu 286
org 100h

TEXT_LEFT       equ 16
TEXT_TOP        equ 140
ENTER_KEY       equ 1Ch
ESCAPE_KEY      equ 01h
SAVE_KEY        equ 1Fh

start:  mov dx, font_name
        mov di, font
        call load_file
        mov dx, story_name
        mov di, story
        call load_file
        mov ax, 13h
        int 10h
        xor ax, ax
        int 33h
        push 0A000h
        pop es
        call draw_scene

main_loop:
        mov dx, 3DAh
.shown: in al, dx
        test al, 8
        jnz .shown
.blank: in al, dx
        test al, 8
        jz .blank
        inc word [frame]
        mov ax, 5
        xor bx, bx
        int 33h
        test bx, bx
        jz read_key
        mov [click_x], cx
        mov [click_y], dx
        call turn_page
read_key:
        mov ah, 1
        int 16h
        jz main_loop
        mov ah, 0
        int 16h
        mov [last_key], ax
        cmp ah, ESCAPE_KEY
        je leave_game
        cmp ah, SAVE_KEY
        je save_game
        cmp ah, ENTER_KEY
        jne main_loop
        call turn_page
        jmp main_loop

save_game:
        mov ah, 3Ch
        xor cx, cx
        mov dx, save_name
        int 21h
        xchg bx, ax
        mov ah, 40h
        mov cx, 2
        mov dx, line
        int 21h
        mov ah, 3Eh
        int 21h
        jmp main_loop

leave_game:
        mov ax, 3
        int 10h
        mov ah, 9
        mov dx, farewell
        int 21h
        mov al, [line]
        mov ah, 4Ch
        int 21h

; Reads the file named at dx to di.
load_file:
        mov ax, 3D00h
        int 21h
        jc leave_game
        xchg bx, ax
        mov ah, 3Fh
        mov cx, 2000h
        mov dx, di
        int 21h
        mov ah, 3Eh
        int 21h
        ret

turn_page:
        push bp
        mov bp, sp
        mov ax, [line]
        inc ax
        cmp ax, [story + COUNT_AT]
        jb store_line
        xor ax, ax
store_line:
        mov [line], ax
        call draw_scene
        pop bp
        ret

draw_scene:
        push bp
        mov bp, sp
        xor di, di
        mov al, 0C8h
        mov cx, 320 * 130
fill_wall:
        rep stosb
        mov al, 12h
        mov cx, 320 * 70
        rep stosb
        mov di, 320 * 40 + 130
        mov al, 2Bh
.door:  mov cx, 60
        rep stosb
        add di, 320 - 60
        cmp di, 320 * 130
        jb .door
        mov bx, [line]
        times RECORD_SHIFT add bx, bx
        mov si, [story + FIRST_OFFSET + bx]
        add si, story
        call draw_text
        pop bp
        ret

; Draws the Big5 string at si. A byte below 80h is half as wide, and 0Ah begins a new row.
draw_text:
        push bp
        mov bp, sp
        mov dx, 320 * TEXT_TOP + TEXT_LEFT
.row:   mov di, dx
        add dx, 320 * 18
.next:  xor ax, ax
        lodsb
        cmp al, 0Ah
        je .row
        test al, al
        jz .done
        mov cx, 8
        jns .draw
        mov ah, al
        lodsb
        add cx, cx
.draw:  call draw_glyph
        add di, cx
        jmp .next
.done:  pop bp
        ret

; Draws the code in ax at es:di, if the font has it.
draw_glyph:
        pusha
        xor bx, bx
.find:  mov si, bx
        shr si, 1
        cmp si, [font]
        jae .done
        cmp [font + 2 + bx], ax
        lea bx, [bx + 2]
        jne .find
        shl si, 5
        add si, font + 2 + 2 * GLYPH_ROOM
        mov dx, 16
.row:   lodsw
        xchg al, ah
        mov cx, 16
.pixel: shl ax, 1
        jnc .skip
        mov byte [es:di], 0Fh
.skip:  inc di
        loop .pixel
        add di, 320 - 16
        dec dx
        jnz .row
.done:  popa
        ret

font_name:      db 'FONT.DAT', 0
story_name:     db 'STORY.DAT', 0
save_name:      db 'CELLAR.SAV', 0
farewell:       db 'Au revoir, et ', 85h, ' bient', 93h, 't !', 13, 10, '$'
                align 2
line:           dw 0
frame:          dw 0
last_key:       dw 0
click_x:        dw 0
click_y:        dw 0

section .bss
font:           resb 2000h
story:          resb 2000h
