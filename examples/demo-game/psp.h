typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;

typedef struct {
    u32 time, buttons;
    u8 x, y, reserved[6];
} Pad;

typedef struct {
    short x, y, width, height;
} Box;

// game.c
int load_file(const char *path, void *buffer, int size);

// draw.c
void load_font(void);
void begin_frame(u32 buffer);
void end_frame(void);
void fill(const Box *box, u32 colour);
void use_font(void);
void draw_chart(int x, int y, const u32 *palette, const u8 *swizzled);
int draw_glyph(int x, int y, u32 code, u32 colour);
int draw_text(int x, int y, const u8 *text, u32 colour);

// start.S
int allocate(int partition, const char *name, int type, u32 size);
u32 count_steps(u32 floors);
u32 count_lit(u32 lamps);

int sceCtrlPeekBufferPositive(Pad *pad, int count);
int sceCtrlReadBufferPositive(Pad *pad, int count);
int sceCtrlSetSamplingMode(int mode);
u32 sceDisplayGetVcount(void);
int sceDisplaySetFrameBuf(u32 address, int stride, int format, int sync);
int sceDisplaySetMode(int mode, int width, int height);
int sceDisplayWaitVblankStart(void);
int sceGeDrawSync(int mode);
int sceGeListEnQueue(const void *list, void *stall, int callback, void *arguments);
int sceIoClose(int file);
int sceIoLseek32(int file, int offset, int whence);
int sceIoMkdir(const char *path, int mode);
int sceIoOpen(const char *path, int flags, int mode);
int sceIoRead(int file, void *buffer, int size);
int sceIoWrite(int file, const void *buffer, int size);
void sceKernelDcacheWritebackAll(void);
int sceKernelFreePartitionMemory(int block);
void *sceKernelGetBlockHeadAddr(int block);
u32 sceKernelLibcTime(u32 *out);
int scePowerSetClockFrequency(int pll, int cpu, int bus);
