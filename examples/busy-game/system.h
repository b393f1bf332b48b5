typedef unsigned char u8;
typedef unsigned int u32;

// What the game gives its extra module.
typedef struct {
    u32 *date;
    int (**wait)(void);
} Handover;

int call_with_six(const void *a0, const void *a1, u32 a2, u32 a3, u32 a4, u32 a5, int (*call)(void));

int sceCtrlPeekBufferPositive(u32 *pad, int count);
u32 sceDisplayGetVcount(void);
int sceDisplaySetFrameBuf(u32 address, int stride, int format, int sync);
int sceDisplayWaitVblankStart(void);
int sceGeDrawSync(int mode);
int sceGeListEnQueue(const void *list, void *stall, int callback, void *arguments);
int sceIoDopen(const char *path);
int sceIoDread(int folder, void *entry);
int sceIoGetstat(const char *path, void *status);
int sceKernelCreateThread(void);
int sceKernelDelayThread(u32 usec);
u32 sceKernelLibcTime(u32 *out);
int sceKernelLoadExec(const char *path, void *parameters);
int sceKernelLoadModule(const char *path, int flags, void *options);
int sceKernelStartModule(void);
int sceKernelStartThread(int thread, int size, void *arguments);
int scePower_469989AD(int pll, int cpu, int bus);
int sceUtilityMsgDialogGetStatus(void);
int sceUtilityMsgDialogInitStart(void *parameters);
int sceUtilityMsgDialogShutdownStart(void);
int sceUtilityMsgDialogUpdate(int speed);
int sceUtilitySavedataGetStatus(void);
int sceUtilitySavedataInitStart(void *parameters);
int sceUtilitySavedataShutdownStart(void);
int sceUtilitySavedataUpdate(int speed);
