// The Night Ferry: a short visual novel whose data is stored the way a retail game's is.
// The macros that lay out its private formats come from formats.py, where a seed may vary them.
#include "../demo-game/psp.h"

#define WHITE 0xFFFFFFFF
#define GOLD 0xFF60D0FF
#define CROSS (1 << 14)
#define DOWN (1 << 6)
#define ARCHIVE "disc0:/PSP_GAME/USRDIR/DATA.AFS"

enum { SCENARIO, TITLE_PICTURE, FONT };
enum { ITEMS, CREDITS };
enum { OPCODES };
enum { AT_TITLE, IN_STORY, AT_END };

typedef struct {
    u32 start, size;
} Extent;

typedef struct {
    PAK_FIELDS
} PakEntry;

typedef struct {
    ITEM_FIELDS
} Item;

void sprite(const Box *box, int u, int v, u32 colour);
void use_palette(const u32 *palette, u32 colours);
void use_texture(const u8 *pixels, u32 format, u32 log2_size, u32 swizzled);

// The first sector and the size of the files that are read without their names. build.py fills it in.
Extent disc_files[2] = {{1, 1}, {1, 1}};
const char *speakers[] = {"", "\x83\x7E\x83\x69", "\x82\xB9\x82\xF1\x82\xBF\x82\xE5\x82\xA4", "\x82\xCB\x82\xB1"};

__attribute__((aligned(16))) struct {
    u32 magic, count, unused[2], palette[16];
    FONT_FIELDS
    u8 atlas[256 * 512 / 2];
} glyphs;
// It holds the title's picture at first, and then each scene.
__attribute__((aligned(16))) u8 scene[10 * 1024];
u8 packed[1024];
struct {
    u32 magic;
    u16 count, unused;
    Item all[4000 / sizeof(Item)];
} items;
u8 credits[512];
u8 flags[16];
u32 state, held, sky = 0xFF381810, choice_count, chosen;
const u8 *next, *speaker, *line, *choices[4], *answers[4];

u32 half(const u8 *bytes) { return bytes[0] | bytes[1] << 8; }
u32 word(const u8 *bytes) { return half(bytes) | half(bytes + 2) << 16; }

const u8 *after(const u8 *text) {
    while (*text++) {}
    return text;
}

void print(const u8 *text) {
    sceIoWrite(1, text, after(text) - text - 1);
    sceIoWrite(1, "\n", 1);
}

void read_part(const char *path, u32 start, void *buffer, u32 size) {
    int file = sceIoOpen(path, 1, 0);
    sceIoLseek32(file, start, 0);
    sceIoRead(file, buffer, size);
    sceIoClose(file);
}

char *put_hex(char *out, const char *before, u32 number) {
    while (*before) *out++ = *before++;
    for (int shift = 20; shift >= 0; shift -= 4) *out++ = "0123456789abcdef"[number >> shift & 15];
    *out = 0;
    return out;
}

void read_by_sector(u32 index, void *buffer) {
    char path[48];
    put_hex(put_hex(path, "disc0:/sce_lbn0x", disc_files[index].start), "_size0x", disc_files[index].size);
    read_part(path, 0, buffer, disc_files[index].size);
}

Extent find_member(u32 index) {
    Extent member;
    read_part(ARCHIVE, 8 + 8 * index, &member, sizeof member);
    return member;
}

void read_member(u32 index, void *buffer) {
    Extent member = find_member(index);
    read_part(ARCHIVE, member.start, buffer, member.size);
}

// LZSS, with a byte of flags for each eight steps and two bytes for a match.
u32 unpack(u8 *out, const u8 *in) {
    u32 size = word(in + 4), done = 0, bits = 0, mask = 0;
    for (in += 8; done < size; mask = HIGH_BITS_FIRST ? mask >> 1 : mask << 1 & 0xFF) {
        if (!mask) bits = *in++, mask = HIGH_BITS_FIRST ? 0x80 : 1;
        if (MATCH_FLAG ? !(bits & mask) : bits & mask) {
            out[done++] = *in++;
            continue;
        }
        u32 match = in[!IS_BIG_ENDIAN] << 8 | in[IS_BIG_ENDIAN];
        in += 2;
        for (u32 length = (LENGTH_BITS) + MIN_LENGTH; length; length--, done++)
            out[done] = out[done - (DISTANCE_BITS) - 1];
    }
    return size;
}

void load_scene(u32 index) {
    PakEntry entry;
    u32 scenario = find_member(SCENARIO).start;
    read_part(ARCHIVE, scenario + 8 + sizeof entry * index, &entry, sizeof entry);
    read_part(ARCHIVE, scenario + entry.start, packed, entry.size);
    unpack(scene, packed);
    next = scene + 8;
}

void show(const u8 *name, const u8 *text) {
    print(speaker = name);
    print(line = text);
}

// Runs the scene until it has something to show.
void run_scene(void) {
    for (choice_count = 0;;) {
        const u8 *operands = next + 1;
        switch (*next) {
        case SAY:
            next = after(operands + 1);
            return show((const u8 *)speakers[*operands], operands + 1);
        case CHOICE:
            for (chosen = 0, next = operands + 1; choice_count < *operands; choice_count++, next += 2) {
                print(choices[choice_count] = next);
                next = after(next);
                answers[choice_count] = scene + half(next);
            }
            return;
        case JUMP: next = scene + half(operands); break;
        case SET_FLAG: flags[*operands] = 1, next += 2; break;
        case IF_FLAG: next += 4 + (flags[*operands] ? (short)half(operands + 1) : 0); break;
        case GIVE:
            next += 2;
            return show((u8 *)&items + items.all[*operands].name, (u8 *)&items + items.all[*operands].about);
        case NEXT_SCENE: load_scene(*operands); break;
        case SKY: sky = word(operands), next += 5; break;
        default:
            state = AT_END;
            return show((const u8 *)(*next == END ? "\x82\xA8\x82\xED\x82\xE8" : "BAD OPCODE"), credits);
        }
    }
}

void update(u32 pressed) {
    if (pressed & DOWN && choice_count) chosen = (chosen + 1) % choice_count;
    if (!(pressed & CROSS) || state == AT_END) return;
    if (state == AT_TITLE) load_scene(0);
    if (choice_count) next = answers[chosen];
    state = IN_STORY;
    run_scene();
}

u32 find_glyph(u32 code) {
    u32 cell = 0;
#if IS_FONT_SORTED
    for (u32 stride = 256; stride; stride /= 2)
        if (cell + stride < glyphs.count && glyphs.codes[cell + stride] <= code) cell += stride;
#else
    while (cell + 1 < glyphs.count && glyphs.codes[cell] != code) cell++;
#endif
    return glyphs.codes[cell] == code || code == 0x8148 ? cell : find_glyph(0x8148);
}

void draw_line(int left, int y, const u8 *text, u32 colour) {
    int x = left;
    for (u32 code; (code = *text++);) {
        if (code == '\n') {
            x = left, y += 20;
            continue;
        }
        u32 cell = find_glyph(code > 0x80 ? code << 8 | *text++ : code);
        Box box = {x, y, glyphs.widths[cell], 16};
        sprite(&box, cell % 16 * 16, cell / 16 * 16, colour);
        x += box.width;
    }
}

void draw(u32 buffer) {
    static const Box screen = {0, 0, 480, 272}, sea = {0, 130, 480, 142}, hull = {300, 116, 130, 18},
                     cabin = {330, 96, 60, 20}, window = {16, 188, 448, 74}, title = {112, 40, 256, 32};
    begin_frame(buffer);
    fill(&screen, sky);
    fill(&sea, 0xFF603820);
    fill(&hull, 0xFF202060);
    fill(&cabin, 0xFFE0E8E8);
    if (state == AT_TITLE) {
        // Where a GIM of this size has its palette and its pixels.
        use_palette((u32 *)(scene + 0x20D0), 256);
        use_texture(scene + 0x80, 5, 0x0508, 1);
        sprite(&title, 0, 0, WHITE);
        return end_frame();
    }
    fill(&window, 0xFF200C08);
    use_palette(glyphs.palette, 16);
    use_texture(glyphs.atlas, 4, 0x0908, 0);
    draw_line(24, 168, speaker, GOLD);
    draw_line(24, 196, line, WHITE);
    for (u32 i = 0; i < choice_count; i++) draw_line(40, 40 + 24 * i, choices[i], i == chosen ? GOLD : WHITE);
    end_frame();
}

int main_thread(void) {
    sceDisplaySetMode(0, 480, 272);
    read_member(FONT, &glyphs);
    read_member(TITLE_PICTURE, scene);
    read_by_sector(ITEMS, &items);
    read_by_sector(CREDITS, credits);
    for (u32 buffer = 0;; buffer ^= 0x88000) {
        Pad pad;
        sceDisplayWaitVblankStart();
        sceCtrlPeekBufferPositive(&pad, 1);
        update(pad.buttons & ~held);
        held = pad.buttons;
        draw(buffer);
        sceDisplaySetFrameBuf(0x04000000 + buffer, 512, 3, 1);
    }
}
