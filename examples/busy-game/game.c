// Three threads that leave the CPU no rest. See README.md.
#include "system.h"

enum { LIST_SAVES = 1, LOAD_MODULE, START_AGAIN, ASK, DRAW_TWO };
enum { VISIBLE = 2, FINISHED = 3 };

volatile u32 request, read_every = 1, presses, frame, vblanks, mixed, crunched;
u32 date, module_date, dialog_answer;
struct {
    u32 status[22], entry[88], saves[4][18], files[3][4][20];
} listing;

static int (*wait)(void) = sceDisplayWaitVblankStart;
static u32 cells[4096], parameters[384], list[64], picture[64] __attribute__((aligned(16)));
static u32 *command;

static void copy_text(void *to, const char *from) {
    for (volatile char *at = to; (*at++ = *from++);) {}
}

static void clear_parameters(u32 size) {
    for (volatile u32 *at = parameters; at < parameters + 384; at++) *at = 0;
    parameters[0] = size;
    parameters[1] = parameters[2] = 1;
    parameters[3] = parameters[4] = parameters[5] = parameters[6] = 0x10;
}

static void use_save_dialog(u32 mode, u32 offset, void *result) {
    clear_parameters(1536);
    parameters[12] = mode;
    copy_text(parameters + 15, "EMUP10001");
    copy_text(parameters + 19, mode == 11 ? "*" : "SLOT");
    copy_text(parameters + 25, "DATA.BIN");
    parameters[30] = parameters[31] = sizeof list;
    parameters[offset / 4] = (u32)result;
    sceUtilitySavedataInitStart(parameters);
    for (int status; (status = sceUtilitySavedataGetStatus()); wait()) {
        if (status == VISIBLE) sceUtilitySavedataUpdate(1);
        if (status == FINISHED) sceUtilitySavedataShutdownStart();
    }
}

static void list_saves(void) {
    static u32 saves[] = {4, 0, (u32)listing.saves};
    static u32 files[] = {4, 4, 3, 0, 0, 0, (u32)listing.files[0], (u32)listing.files[1], (u32)listing.files[2]};
    use_save_dialog(1, 116, list);
    sceIoGetstat("ms0:/PSP/SAVEDATA/EMUP10001SLOT/DATA.BIN", listing.status);
    int folder = sceIoDopen("ms0:/PSP/SAVEDATA/EMUP10001SLOT");
    while (sceIoDread(folder, listing.entry) > 0) {}
    use_save_dialog(11, 1524, saves);
    use_save_dialog(12, 1528, files);
}

static void ask(void) {
    clear_parameters(572);
    parameters[13] = 1;
    copy_text(parameters + 15, "The tide is turning.");
    sceUtilityMsgDialogInitStart(parameters);
    for (int status; (status = sceUtilityMsgDialogGetStatus()); wait()) {
        if (status == VISIBLE) sceUtilityMsgDialogUpdate(1);
        if (status == FINISHED) sceUtilityMsgDialogShutdownStart();
    }
    dialog_answer = 1;
}

static void send(u32 number, u32 value) { *command++ = number << 24 | (value & 0xFFFFFF); }

// Every square has its picture at the same address.
static void draw_square(u32 colour) {
    static short corners[] = {0, 0, 16, 16, 0, 8, 8, 80, 80, 0};
    for (volatile u32 *pixel = picture; pixel < picture + 64; pixel++) *pixel = colour;
    command = list;
    send(0x9C, 0), send(0x9D, 512), send(0xD2, 3), send(0x16, 271 << 10 | 479), send(0xD5, 271 << 10 | 479);
    send(0x1E, 1), send(0xC3, 3), send(0xC9, 3), send(0xB8, 0x303);
    send(0xA0, (u32)picture), send(0xA8, ((u32)picture >> 8 & 0xF0000) | 8), send(0xCB, 0);
    send(0x12, 0x800102), send(0x10, (u32)corners >> 8 & 0xF0000), send(0x01, (u32)corners), send(0x04, 0x60002);
    send(0x0F, 0), send(0x0C, 0);
    sceGeListEnQueue(list, 0, -1, 0);
    sceGeDrawSync(0);
}

static int serve(u32 wanted) {
    static const Handover handover = {&module_date, &wait};
    if (wanted == LIST_SAVES) list_saves();
    if (wanted == ASK) ask();
    if (wanted == START_AGAIN) sceKernelLoadExec("disc0:/PSP_GAME/SYSDIR/EBOOT.BIN", 0);
    if (wanted == LOAD_MODULE) {
        int module = sceKernelLoadModule("disc0:/PSP_GAME/USRDIR/EXTRA.PRX", 0, 0);
        call_with_six((void *)module, (void *)sizeof handover, (u32)&handover, 0, 0, 0, sceKernelStartModule);
    }
    if (wanted == DRAW_TWO) draw_square(0xFF0000FF), draw_square(0xFF00FF00);
    return wanted == DRAW_TWO ? wanted : 0;
}

static void crunch(u32 rounds) {
    for (u32 value = crunched; rounds--; crunched = value) {
        for (u32 *cell = cells; cell < cells + 4096; cell++) value = *cell += value * 33 + (value >> 7) + 1;
    }
}

static int background(void) {
    for (;;) crunch(1);
}

static int mixer(void) {
    for (;; sceKernelDelayThread(5000)) {
        for (u32 sample = 0; sample < 2048; sample++) mixed += cells[sample] >> 20;
    }
}

static int main_thread(void) {
    scePower_469989AD(333, 333, 166);
    date = sceKernelLibcTime(0);
    for (u32 held = 0;; frame++) {
        if (frame % read_every == 0) {
            u32 pad[4];
            sceCtrlPeekBufferPositive(pad, 1);
            presses += (pad[1] & ~held) != 0;
            held = pad[1];
        }
        if (request) request = serve(request);
        crunch(20);
        sceDisplaySetFrameBuf(0x04000000, 512, 3, 1);
        wait();
        vblanks = sceDisplayGetVcount();
    }
}

static void start_thread(const char *name, int (*entry)(void), u32 priority) {
    sceKernelStartThread(call_with_six(name, entry, priority, 0x4000, 0x80000000, 0, sceKernelCreateThread), 0, 0);
}

int _start(void) {
    start_thread("user_main", main_thread, 0x28);
    start_thread("mixer", mixer, 0x24);
    start_thread("background", background, 0x30);
    return 0;
}
