instructions: |
  Debug, reverse-engineer and translate PSP games in PPSSPP.

  Begin with ppsspp_session: start (iso_path "demo" is built in), attach, or open for a disc with no emulator. session_id is optional while there is one session.

  Time is emulated. A headless game starts paused and moves only when you call wait_frames, press_button or a step, so the same calls give the same game. Run about 30 frames before looking. Reads and screenshots need no pause.

  An address is a string: 0x08804000, a symbol, symbol+0x10, or module:0x1234. User RAM is 0x08800000-0x0A000000 and VRAM starts at 0x04000000. Let evaluate do arithmetic.

  - A variable: scan (mode value), play, then narrow.
  - A line on screen: find_text; if nothing matches, again with relative. Then origin for its file, xrefs for its pointers, trace_memory_access for the code that draws it.
  - Translating: dump_text with file and format csv, sheet translate, font fit, write_text, picture letter, sheet check, then patches build for the disc and its xdelta. Start the built disc to see it. The prompt translate-game has the whole route.
  - Text that find_text misses on the disc is in a private archive or compression, and text in bytecode cannot grow as it is: format describes them, with no program. Paths then reach inside: DATA.BIN/3/0.
  - A scene: batch_step plays it, checkpoint keeps it, events says what happened meanwhile.
  - Name what you find with symbols.

  An error reads "[CODE] cause. Next step." A cut result says truncated.

common:
  disc: {errors: [PPSSPP_NOT_FOUND]}

# Other servers' names for tools, accepted and not listed. The first whose `when` is met counts, and uses those arguments up.
spellings:
  - {name: ppsspp_dump, when: {kind: texture}, tool: ppsspp_dump_texture}
  - {name: ppsspp_dump, when: {kind: clut, level: 0}, tool: ppsspp_dump_clut}
  - {name: ppsspp_dump, when: {kind: clut}, tool: ppsspp_dump_clut}
  - {name: ppsspp_search_memory_info, when: {}, tool: ppsspp_memory_info_search}

# Each resource is the result of a tool call.
resources:
  - uri: ppsspp://game-state
    name: game-state
    description: The loaded game and whether it runs, in the only session.
    tool: ppsspp_query
    arguments: {action: game_state}
  - uri: ppsspp://registers
    name: registers
    description: The general registers, in the only session.
    tool: ppsspp_query
    arguments: {action: registers}

prompts:
  - name: memory-breakpoint-wizard
    description: Stop the game when an address is accessed, and explain the stop.
    arguments:
      - {name: address, description: An address or symbol., required: true}
      - {name: size, description: Bytes to watch., default: "4"}
      - {name: purpose, description: What you want to learn., default: explain the access}
    text: |
      Catch an access to {address} ({size} bytes). Goal: {purpose}.
      1. Read it with ppsspp_read_memory to check that it holds what you expect.
      2. Call ppsspp_breakpoint with action mem_set, address {address} and size {size}.
      3. Provoke the access with ppsspp_press_button or ppsspp_wait_frames. Their result has `stop` on a hit.
      4. Call ppsspp_context on the stop's pc with include_backtrace.
      5. Remove the breakpoint with action mem_remove, and report the instruction and its callers.
      If nothing hits, the game may use a copy of the data, or only the GPU reads it.
  - name: memory-trace-wizard
    description: List the code that touches an address, without leaving a breakpoint.
    arguments:
      - {name: address, description: An address or symbol., required: true}
      - {name: purpose, description: What you want to learn., default: name the code that uses it}
    text: |
      Find the code that touches {address}. Goal: {purpose}.
      1. Bring the game to a scene that uses it.
      2. Call ppsspp_trace_memory_access with address {address}, access read_write, max_hits 50, frames 60 and want_backtrace.
      3. Set aside copying and length loops, and read the other hits with ppsspp_context.
      4. Name the functions with ppsspp_symbols, and report what each does with the data.
  - name: translate-game
    description: Take a disc to a finished translation and its xdelta, with no program.
    arguments:
      - {name: disc, description: The path of the original., required: true}
      - {name: language, description: What to translate it into., default: English}
    text: |
      Translate {disc} into {language}. Write no program: descriptions and sheets are all that it takes.
      1. Start it with ppsspp_session, play to its first text, and look at a screenshot.
      2. ppsspp_find_text that line in RAM and on the disc. If the disc lacks it, ppsspp_origin and ppsspp_disc list lead to its archive. Have ppsspp_format propose that, then its compression from the line's address, and save each.
      3. Have each table of text proposed too, and PARAM.SFO for the title in the menu. Describe bytecode by hand, from ppsspp_format help and the game's interpreter.
      4. ppsspp_dump_text, with format csv, each folder of described files and the program.
      5. ppsspp_picture on_screen gives the font's pixels. Describe the font and each text box; ppsspp_format help has them under the names font and box.
      6. Put the recurring names in ppsspp_sheet glossary. Then ppsspp_sheet read and translate until no line is left, dropping what no player sees with remove_rest. Keep placeholders and control codes, and leave line breaks to the build.
      7. ppsspp_font fit. For a script that is not Latin, Greek or Cyrillic, give it a face file.
      8. ppsspp_write_text each sheet once; the program's may need grow. Builds follow later edits.
      9. ppsspp_picture list, and letter each picture that has words.
      10. ppsspp_sheet check, and mend each problem. Fit the font again if a line has new letters.
      11. ppsspp_patches build. Start the built disc, ppsspp_sheet watch its text routine, and play it through. ppsspp_sheet seen names text that no sheet has.
      12. Hand over the xdelta, both checksums, and the page from ppsspp_sheet review.

# The opening of the generated page of events.
events_preface: |
  # PPSSPP's debugger events

  `master` means that no release up to 1.20.4 has the event. State is what the CPU must be doing. Names in bold are required.
