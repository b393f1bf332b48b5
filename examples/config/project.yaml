# yaml-language-server: $schema=../schemas/project.schema.json
# The emulator, if it is not on PATH or in the usual place. PPSSPP_DFX_EXE_PATH overrides this.
# ppsspp_exe: C:\Program Files\PPSSPP\PPSSPPWindows64.exe

# The memory stick whose PSP/SAVEDATA the game saves to. The default is .ppsspp-dfx/memstick.
# ppsspp_memstick_dir: ~/Documents/PPSSPP

# The encoding of any table, sheet or description that is not UTF-8.
# text_encoding: windows-1252

# For people; the server does not read it.
project:
  name: my-translation
