// The Last Lighthouse: a tiny visual novel that is built the way retail PSP games are.
#include "psp.h"

#define WHITE 0xFFFFFFFF
#define GOLD 0xFF60D0FF
#define SAVE_FOLDER "ms0:/PSP/SAVEDATA/EMUP00001"

// On disc the lines are offsets from the start of the file. load_script turns them into pointers.
typedef struct {
    u32 magic, count;
    const u8 *lines[254];
} Script;

typedef struct {
    u32 palette[256];
    u8 swizzled[64 * 64];
} Chart;

Script script;
Chart *chart;
int chart_block;
u32 line, coins, frame, vblank, cross_frames, seed, work, held, stick_x, stick_y;
u32 frozen; // The picture is never flipped and the game waits only for the pad.
float oil = 100.0f;
char title[] = "THE LAST LIGHTHOUSE";
// "LANTERN ROOM", where A is 0x0A, a space is 0x01 and 0xFF ends the string.
u8 place[] = {0x15, 0x0A, 0x17, 0x1D, 0x0E, 0x1B, 0x17, 0x01, 0x1B, 0x18, 0x18, 0x16, 0xFF};

int load_file(const char *path, void *buffer, int size) {
    int file = sceIoOpen(path, 1, 0);
    if (file < 0) return file;
    int length = sceIoLseek32(file, 0, 2);
    sceIoLseek32(file, 0, 0);
    length = sceIoRead(file, buffer, length < size ? length : size);
    sceIoClose(file);
    return length;
}

void load_script(void) {
    load_file("disc0:/PSP_GAME/USRDIR/SCRIPT.BIN", &script, sizeof script);
    for (u32 i = 0; i < script.count; i++) script.lines[i] += (u32)&script;
}

void save_game(void) {
    sceIoMkdir(SAVE_FOLDER, 0777);
    int file = sceIoOpen(SAVE_FOLDER "/SAVE.BIN", 0x602, 0777);
    sceIoWrite(file, &coins, sizeof coins);
    sceIoClose(file);
}

void toggle_chart(void) {
    if (chart) {
        sceKernelFreePartitionMemory(chart_block);
        chart = 0;
        return;
    }
    chart_block = allocate(2, "chart", 0, sizeof(Chart));
    chart = sceKernelGetBlockHeadAddr(chart_block);
    load_file("disc0:/PSP_GAME/USRDIR/CHART.BIN", chart, sizeof(Chart));
}

void turn_page(void) {
    line = (line + 1) % script.count;
    coins += 7;
    seed = seed * 1103515245 + 12345;
    sceIoWrite(1, "page turned\n", 12);
}

// Computes for several frames without a system call, as a game does while it unpacks a level.
void wind_clockwork(void) {
    for (volatile u32 turn = 0; turn < 1500000; turn++) work += turn;
}

void on_button(u32 bit) {
    switch (bit) {
    case 0: frozen ^= 1; break;                          // select
    case 3: line = 0; break;                             // start
    case 7: line = line ? line - 1 : 0; break;           // left
    case 8: wind_clockwork(); break;                     // L
    case 12: toggle_chart(); break;                      // triangle
    case 13: work = count_steps(5) + count_lit(5); break; // circle
    case 14: turn_page(); break;                         // cross
    case 15: save_game(); break;                         // square
    }
}

void update(const Pad *pad) {
    u32 pressed = pad->buttons & ~held;
    vblank = sceDisplayGetVcount();
    held = pad->buttons;
    stick_x = pad->x;
    stick_y = pad->y;
    frame++;
    if (held & 1 << 14) cross_frames++;
    oil = oil > 1.0f ? oil - 0.015625f : 100.0f;
    for (u32 bit = 0; pressed >> bit; bit++)
        if (pressed >> bit & 1) on_button(bit);
}

void draw_place(int x, int y) {
    for (const u8 *code = place; *code != 0xFF; code++)
        x += draw_glyph(x, y, *code == 1 ? ' ' : *code - 0x0A + 'A', GOLD);
}

void draw_coins(int x, int y) {
    x = draw_text(x, y, (const u8 *)"COINS ", WHITE);
    for (u32 unit = 1000; unit; unit /= 10) x += draw_glyph(x, y, '0' + coins / unit % 10, GOLD);
}

void draw(u32 buffer) {
    static const struct { Box box; u32 colour; } scenery[] = {
        {{0, 0, 480, 272}, 0xFF381810},   {{0, 150, 480, 122}, 0xFF603820}, {{0, 62, 356, 10}, 0xFF487880},
        {{330, 138, 84, 20}, 0xFF303030}, {{358, 78, 28, 60}, 0xFFE0E8E8},  {{358, 98, 28, 14}, 0xFF3038C0},
        {{356, 58, 32, 20}, GOLD},        {{352, 50, 40, 8}, 0xFF3038C0},   {{14, 186, 452, 74}, 0xFFC0C0C0},
        {{16, 188, 448, 70}, 0xFF200C08},
    };
    begin_frame(buffer);
    for (u32 i = 0; i < sizeof scenery / sizeof *scenery; i++) fill(&scenery[i].box, scenery[i].colour);
    if (chart) draw_chart(120, 80, chart->palette, chart->swizzled);
    use_font();
    draw_text(16, 10, (const u8 *)title, WHITE);
    draw_coins(384, 10);
    draw_place(16, 166);
    draw_text(28, 200, script.lines[line], WHITE);
    end_frame();
}

int main_thread(void) {
    scePowerSetClockFrequency(333, 333, 166);
    sceCtrlSetSamplingMode(1);
    sceDisplaySetMode(0, 480, 272);
    seed = sceKernelLibcTime(0);
    load_font();
    load_script();
    load_file(SAVE_FOLDER "/SAVE.BIN", &coins, sizeof coins);
    for (u32 buffer = 0;;) {
        Pad pad;
        if (frozen) {
            sceCtrlReadBufferPositive(&pad, 1);
        } else {
            sceDisplayWaitVblankStart();
            sceCtrlPeekBufferPositive(&pad, 1);
        }
        update(&pad);
        if (!frozen) buffer ^= 0x88000;
        draw(buffer);
        if (!frozen) sceDisplaySetFrameBuf(0x04000000 + buffer, 512, 3, 1);
    }
}
