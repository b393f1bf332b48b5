instructions: |
  Debug, reverse-engineer and translate DOS games in DOSBox-X.

  Begin with dosbox_session: start (program "demo" is built in), or open for a game's files with no emulator. session_id is optional while there is one session.

  The game starts stopped at its entry. dosbox_wait_frames runs it and stops it again; run about 70 frames before looking. continue_execution lets it run free. Keys, the screen and memory work in either state.

  An address is SEG:OFF in hex (1234:0100, ds:si, cs:ip), a symbol, symbol+0x10, or linear (0x12440).

  - The screen: capture_frame, with format text in a text mode. key_tap also types a text.
  - A variable: memory_search with value, play, and again with scan_handle.
  - Who writes it: set_real_memory_breakpoint, then dosbox_wait_frames.
  - A line on screen: dosbox_find_text, in RAM and on the disc, which is the game's folder. list_dos_io_events with address names the file behind it.
  - Translating: dosbox_format proposes a file's table. Then dump_text with file and format csv, sheet translate, font fit, write_text, sheet check, and patches build for the new folder and its xdeltas. Start the built program to see it.
  - Encodings include cp437, cp850, cp866 and big5. Add $, as in cp437$, for the strings that DOS prints, which end in a dollar sign.

  An error reads "[CODE] cause. Next step." A cut result says truncated.

common:
  batch_cancel: {listed: false}
  batch_list: {listed: false}
  list_scripts: {listed: false}
  reload_scripts: {listed: false}
  run_script: {listed: false}
  disc:
    description: >-
      The game's folder: its files, a search of them for bytes, or extraction. Any tool's file path may lead into archives
      and compressed files: DATA.PAK/1/day1.bin. replace has builds put a local file at a path.
    without: [dump_module, decrypt]
    examples: [{action: list}]
  dump_text: {examples: [{file: STORY.DAT, format: csv}]}
  write_text: {examples: [{dump: STORY.DAT.csv}]}
  patches:
    description: >-
      The journal of the changes to this game. undo takes back one (default: the last); apply writes them to RAM again;
      build makes the patched folder and an xdelta for each changed file, from sheets and sources as they are now. label
      gives a patch a name and a set. A patch in a set is applied or built only when that set is named.
    without: [export, format]
  picture:
    description: >-
      The game's pictures: PCX, PNG, BMP, or raw pixels given by format, width, height and palette. list shows numbered contact
      sheets. export makes a PNG, and import has builds put one back. letter fills rectangles and writes in them; the same
      rectangle again rewords or, left empty, removes a label.
    without: [on_screen]
  sheet:
    description: >-
      The lines of the project's sheets. read gives untranslated ones; translate fills them in and gives the next. check
      lists what is untranslated, too wide or long, short of a glyph, or off in its codes or the glossary. draw shows a
      line in the game's font and box. review writes an HTML page.
    without: [watch, seen, address]

pages: dos-

resources: []

prompts:
  - name: translate-game
    description: Take a DOS game to a finished translation and its patches, with no program.
    arguments:
      - {name: program, description: The path of its COM or EXE., required: true}
      - {name: language, description: What to translate it into., default: English}
    text: |
      Translate {program} into {language}. Write no program: descriptions and sheets are all that it takes.
      1. Start it with dosbox_session, play to its first text, and look with capture_frame.
      2. dosbox_find_text that line in RAM and on the disc. list_dos_io_events shows which files the game reads.
      3. Have dosbox_format propose each archive, compression and table, and save them.
      4. dosbox_dump_text each described file, and the program, with format csv. Strings that DOS prints need the encoding cp437$.
      5. If the game has a font of its own, describe that and its text box; dosbox_format help says how.
      6. dosbox_sheet read and translate until no line is left, removing what no player sees. A line inside the program must keep its length.
      7. dosbox_font fit, then dosbox_write_text each sheet once, and dosbox_picture letter each picture that has words.
      8. dosbox_sheet check, mend each problem, and dosbox_patches build.
      9. Start the built program and play it. Hand over the patches and both checksums.

events_preface: |
  # The monitor's protocol

  The server and its [resident monitor](dos.md#how-it-works) talk over an emulated serial port. A request is its letter and
  three 32-bit numbers, the parameters in order and then zeros. The monitor sends a letter and one number. A zero byte asks
  a running game to stop. Registers, watches and logs pass through the shared block, which `src/dosbox/monitor/monitor.asm`
  lays out and the server reaches in the emulator's memory file.
