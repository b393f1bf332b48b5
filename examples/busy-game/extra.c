// A module that the game loads later, with import stubs of its own.
#include "system.h"

int _start(int size, const Handover *handover) {
    *handover->date = sceKernelLibcTime(0);
    *handover->wait = sceDisplayWaitVblankStart;
    return 0;
}
