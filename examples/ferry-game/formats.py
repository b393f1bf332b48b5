"""The game's private formats. A seed varies them, so that an agent under test can remember none."""

import random
from dataclasses import dataclass, field

OPERATIONS = "END SAY CHOICE JUMP SET_FLAG IF_FLAG GIVE NEXT_SCENE SKY".split()
OPERANDS = [
    "",
    "{speaker: u8}, text",
    "{repeat: u8, each: [text, {jump: u16}]}",
    "{jump: u16}",
    "u8",
    "u8, {jump: i16, from: next}",
    "u8",
    "u8",
    "u32",
]
GLYPH_ROOM = 320


@dataclass
class Formats:
    """The defaults are those of ferry.iso."""

    opcodes: list[int] = field(default_factory=lambda: list(range(len(OPERATIONS))))
    pak_fields: list[str] = field(default_factory=lambda: ["name", "start", "size"])
    name_size: int = 16
    item_fields: list[str] = field(default_factory=lambda: ["id", "price", "name", "about"])
    item_size: int = 160
    length_bits: int = 5
    is_length_high: bool = True
    is_big_endian: bool = True
    high_bits_first: bool = True
    match_flag: int = 1
    min_length: int = 2
    font_fields: list[str] = field(default_factory=lambda: ["codes", "widths"])
    font_shuffler: random.Random | None = None

    @staticmethod
    def of_seed(seed: int) -> "Formats":
        dice, usual = random.Random(seed), Formats()

        def toss() -> bool:
            return dice.random() < 0.5

        return Formats(
            opcodes=dice.sample(range(32), len(OPERATIONS)),
            pak_fields=dice.sample(usual.pak_fields, 3),
            name_size=dice.choice([16, 20, 24, 32]),
            item_fields=dice.sample(usual.item_fields, 4),
            item_size=dice.randrange(12, 164, 4),
            length_bits=dice.randint(3, 6),
            is_length_high=toss(),
            is_big_endian=toss(),
            high_bits_first=toss(),
            match_flag=dice.randint(0, 1),
            min_length=dice.randint(2, 3),
            font_fields=dice.sample(usual.font_fields, 2),
            font_shuffler=dice,
        )

    def macros(self) -> dict[str, object]:
        """What game.c needs to read these formats."""
        low_bits = 16 - self.length_bits if self.is_length_high else self.length_bits
        high, low = f"match >> {low_bits}", f"match & {(1 << low_bits) - 1}"
        pak = {"name": f"char name[{self.name_size}];", "start": "u32 start;", "size": "u32 size;"}
        font = {"codes": f"u16 codes[{GLYPH_ROOM}];", "widths": f"u8 widths[{GLYPH_ROOM}];"}
        return {
            "OPCODES": ",".join(f"{name}={code}" for name, code in zip(OPERATIONS, self.opcodes, strict=True)),
            "PAK_FIELDS": "".join(pak[name] for name in self.pak_fields),
            "ITEM_FIELDS": f"u16 {','.join(self.item_fields)}; u8 statistics[{self.item_size - 8}];",
            "FONT_FIELDS": "".join(font[name] for name in self.font_fields),
            "IS_FONT_SORTED": int(self.font_shuffler is None),
            "LENGTH_BITS": high if self.is_length_high else low,
            "DISTANCE_BITS": low if self.is_length_high else high,
            "IS_BIG_ENDIAN": int(self.is_big_endian),
            "HIGH_BITS_FIRST": int(self.high_bits_first),
            "MATCH_FLAG": self.match_flag,
            "MIN_LENGTH": self.min_length,
        }

    def descriptions(self) -> dict[str, str]:
        """Those that emuprobe cannot propose, for the reference solution."""
        ops = "".join(f"    {code}: [{operands}]\n" for code, operands in zip(self.opcodes, OPERANDS, strict=True))
        is_codes_first = self.font_fields[0] == "codes"
        codes, widths = (0x50, 0x50 + 2 * GLYPH_ROOM) if is_codes_first else (0x50 + GLYPH_ROOM, 0x50)
        return {
            "scenes": f"""files: DATA.AFS/0/*.bin
encoding: cp932
speakers: {{0: Narrator, 1: Mina, 2: Captain, 3: Cat}}
bytecode:
  magic: SCN0
  header: [4, {{offset: u32}}]
  ops:
{ops}""",
            "font": f"""files: DATA.AFS/2
encoding: cp932
font:
  cell: [16, 16]
  pixels: {{at: 0x410, format: index4, width: 256, palette: 0x10}}
  list: {{at: {codes:#x}, code: u16, count: u32 at 4, room: {GLYPH_ROOM}}}
  widths: {{at: {widths:#x}, width: u8}}
  keep: ？
""",
            "choice": f"""files: DATA.AFS/0/*
box: {{font: font, only: [op {self.opcodes[2]:#04x}], width: 420, lines: 1}}
""",
        }
