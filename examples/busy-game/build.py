"""Builds busy.iso and busy.sym from the sources here."""

import hashlib
import re
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

from psp_disc import iso, link, param_sfo, prx, symbol_list  # noqa: E402

# Each library, and how the names of its calls begin.
LIBRARIES = {
    "IoFileMgrForUser": "sceIo",
    "LoadExecForUser": "sceKernelLoadExec",
    "ModuleMgrForUser": "sceKernel(Load|Start)Module",
    "ThreadManForUser": r"sceKernel\w+Thread",
    "UtilsForUser": "sceKernelLibc",
    "sceCtrl": "sceCtrl",
    "sceDisplay": "sceDisplay",
    "sceGe_user": "sceGe",
    "scePower": "scePower",
    "sceUtility": "sceUtility",
}


def number_of(call: str) -> int:
    _, _, stated = call.partition("_")
    return int(stated, 16) if stated else int.from_bytes(hashlib.sha1(call.encode()).digest()[:4], "little")


def imports(source: str) -> str:
    """The import tables for the calls that a source makes, in assembly."""
    used = sorted(set(re.findall(r"\bsce[A-Z]\w+", source)))
    lines = [".set noreorder", '.section .lib.stub, "a"', ".globl imports_start, imports_end", "imports_start:"]
    for library, pattern in LIBRARIES.items():
        calls = [call for call in used if re.match(pattern, call)]
        if calls:
            lines += ['.section .rodata.sceResident, "a"', f'name_{library}: .asciz "{library}"', ".balign 4"]
            lines += ['.section .rodata.sceNid, "a"', f"nids_{library}:", *(f".word {number_of(it)}" for it in calls)]
            lines += ['.section .sceStub.text, "ax"', *(f".globl {it}\n{it}: jr $ra\nnop" for it in calls)]
            lines += ['.section .lib.stub, "a"', f".word name_{library}, 0x40010000", f".hword 5, {len(calls)}"]
            lines += [f".word nids_{library}, {calls[0]}"]
    return "\n".join([*lines, "imports_end:", ""])


def module(source: str, name: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        tables = Path(folder) / "imports.S"
        tables.write_text(imports((HERE / source).read_text()))
        return link([HERE / source, HERE / "start.S", tables], name)


def main() -> None:
    elf = module("game.c", "Busy")
    files = {
        "PSP_GAME/PARAM.SFO": param_sfo("EMUP10001", "The Busy Game"),
        "PSP_GAME/SYSDIR/EBOOT.BIN": prx(elf),
        "PSP_GAME/USRDIR/EXTRA.PRX": prx(module("extra.c", "Extra")),
    }
    (HERE / "busy.iso").write_bytes(iso(files, b"BUSY"))
    (HERE / "busy.sym").write_text(symbol_list(elf))


if __name__ == "__main__":
    main()
