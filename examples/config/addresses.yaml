# yaml-language-server: $schema=../schemas/addresses.schema.json
# Every key is optional. Each name here works wherever a tool takes an address.

# Where the main module lies in RAM, and in your disassembler.
top_base:
  ppsspp: 0x08804000
  ida: 0

# At their addresses in the disassembler.
known_functions:
#  draw_text: 0x00000E10

# At their addresses in RAM.
known_modules:
#  main: 0x08804000

# What ppsspp_state_observer reads. The size is 1, 2 or 4.
state_probes:
#  coins: {address: 0x088056F0, size: 4, description: The counter on screen}

# A word that is not zero once the game runs, for ppsspp_smoke_test.
# game_mode_addr: 0x0880571C
