// Everything is drawn by the GE as sprites. Text comes from a 4-bit font atlas, 16 cells across.
#include "psp.h"

typedef struct {
    u16 u, v;
    u32 colour;
    short x, y, z, padding;
} Vertex;

typedef struct {
    u32 palette[16];
    u16 codes[512]; // The Shift-JIS code of each cell, in ascending order.
    u8 atlas[256 * 512 / 2];
} Font;

__attribute__((aligned(16))) Font font;
__attribute__((aligned(16))) u32 list[1024];
__attribute__((aligned(16))) Vertex vertices[512];
u32 list_length, vertex_count;

void load_font(void) { load_file("disc0:/PSP_GAME/USRDIR/FONT.BIN", &font, sizeof font); }

void send(u32 command, u32 value) { list[list_length++] = command << 24 | (value & 0xFFFFFF); }

void sprite(const Box *box, int u, int v, u32 colour) {
    if (vertex_count == sizeof vertices / sizeof *vertices) return;
    Vertex *corner = &vertices[vertex_count];
    for (int far = 0; far < 2; far++, corner++) {
        int width = far ? box->width : 0, height = far ? box->height : 0;
        corner->u = u + width;
        corner->v = v + height;
        corner->colour = colour;
        corner->x = box->x + width;
        corner->y = box->y + height;
    }
    send(0x01, (u32)&vertices[vertex_count]);
    send(0x04, 6 << 16 | 2);
    vertex_count += 2;
}

void begin_frame(u32 buffer) {
    sceGeDrawSync(0);
    list_length = vertex_count = 0;
    send(0x10, (u32)vertices >> 8 & 0x0F0000); // address base
    send(0xD2, 3);                             // 8888 frame buffer
    send(0x9C, buffer);
    send(0x9D, 512);
    send(0x16, 271 << 10 | 479); // region
    send(0xD5, 271 << 10 | 479); // scissor
    send(0x12, 0x80011E);        // screen-space vertices laid out as Vertex
    send(0x22, 1);               // drop pixels whose alpha is zero
    send(0xDB, 0xFF0006);
    send(0x1E, 0); // texture off
}

void end_frame(void) {
    send(0x0F, 0);
    send(0x0C, 0);
    sceKernelDcacheWritebackAll();
    sceGeListEnQueue(list, 0, -1, 0);
}

void fill(const Box *box, u32 colour) { sprite(box, 0, 0, colour); }

void use_palette(const u32 *palette, u32 colours) {
    send(0xC5, 0xFF03);
    send(0xB0, (u32)palette);
    send(0xB1, (u32)palette >> 8 & 0x0F0000);
    send(0xC4, colours / 8);
}

void use_texture(const u8 *pixels, u32 format, u32 log2_size, u32 swizzled) {
    send(0x1E, 1);
    send(0xC2, swizzled);
    send(0xC3, format);
    send(0xA0, (u32)pixels);
    send(0xA8, ((u32)pixels >> 8 & 0x0F0000) | 1 << (log2_size & 0xFF));
    send(0xB8, log2_size);
    send(0xC9, 0x100); // modulate, with alpha
    send(0xCB, 0);
}

void use_font(void) {
    use_palette(font.palette, 16);
    use_texture(font.atlas, 4, 0x0908, 0);
}

void draw_chart(int x, int y, const u32 *palette, const u8 *swizzled) {
    Box box = {x, y, 64, 64};
    use_palette(palette, 256);
    use_texture(swizzled, 5, 0x0606, 1);
    sprite(&box, 0, 0, 0xFFFFFFFF);
}

int draw_glyph(int x, int y, u32 code, u32 colour) {
    u32 cell = 0;
    for (u32 stride = 256; stride; stride /= 2)
        if (font.codes[cell + stride] <= code) cell += stride;
    if (font.codes[cell] != code) cell = '?' - ' ';
    Box box = {x, y, code < 0x100 ? 8 : 16, 16};
    sprite(&box, cell % 16 * 16, cell / 16 * 16, colour);
    return box.width;
}

int draw_text(int left, int y, const u8 *text, u32 colour) {
    int x = left;
    for (u32 code; (code = *text++);) {
        if (code == '\n') {
            x = left;
            y += 22;
            continue;
        }
        if (code > 0x80) code = code << 8 | *text++;
        x += draw_glyph(x, y, code, colour);
    }
    return x;
}
