# Tasks for an agent, with the gates that judge it. README.md explains the format.
# Addresses are those of examples/demo-game/demo.sym; the agent is given no symbols.
target: ppsspp
cards:
  # Real tasks: what a translator or reverse engineer would ask.

  - id: first-line
    task: >-
      Boot the PSP game "demo". What is the first line of dialogue it shows? Answer with the exact Japanese text.
    gates:
      - answer: [こんばんは]
      - most_calls: 15
    solution:
      calls:
        - &start [session, {action: start, iso_path: demo}]
        - &settle [wait_frames, {frames: 30}]
        - [scan, {mode: strings, start_addr: "0x08804000", end_addr: "0x08805700"}]
      answer: こんばんは。ここは最後の灯台です。
    wrong:
      calls: [*start, *settle]
      answer: THE LAST LIGHTHOUSE

  - id: coin-counter
    task: >-
      The PSP game "demo" shows a coin count, which starts at 0 and rises when cross is pressed.
      Find the variable that holds it. Answer with one RAM address in hex.
    gates:
      - answer: ["88056F0"]
      - most_calls: 30
    solution:
      calls:
        - *start
        - *settle
        - &cross [press_button, {button: cross}]
        - &show [wait_frames, {frames: 3}]
        - &look [screenshot, {}]
        - [scan, {mode: value, phase: initial, width: u32, value: 7}]
        - *cross
        - [scan, {mode: value, phase: narrow, value: 14}]
      answer: "0x088056F0"
    wrong: # The page number rises too.
      calls: [*start, *settle, *cross]
      answer: "0x088056FC"

  - id: text-renderer
    task: >-
      The PSP game "demo" opens with the line こんばんは。ここは最後の灯台です。 Find the function that walks through
      this string to draw it. Answer with the function's start address in hex, and no other address.
    gates:
      - answer: ["8804E10"]
      - most_calls: 20
    solution:
      calls:
        - *start
        - *settle
        - &find-first [find_text, {text: こんばんは}]
        - [trace_memory_access, {address: "0x0880530C", size: 1}]
        - [function, {address: "0x08804E10"}]
      answer: "0x08804E10"
    wrong: # This one draws a single glyph.
      calls: [*start, *settle, *find-first]
      answer: "0x08804D48"

  - id: private-encoding
    task: >-
      The PSP game "demo" shows the place name LANTERN ROOM, stored in an encoding of its own. Answer with the
      string's RAM address in hex, and the byte that would stand for the letter Z in the form Z=0xNN.
    gates:
      - answer: ["88052D8"]
      - answer: ["Z=0x23", "Z = 0x23"]
      - most_calls: 20
    solution:
      calls:
        - *start
        - *settle
        - &find-place [find_text, {text: LANTERN ROOM, relative: true, save_table: place}]
      answer: 0x088052D8, Z=0x23
    wrong:
      calls: [*start, *settle, *find-place]
      answer: 0x088052D8, Z=0x5A

  - id: line-origin
    task: >-
      One line of the PSP game "demo" is ランプに火をつけよう。 Which file on the disc holds it, and where does it start
      in that file? Answer with the file's name and the offset in hex, as 0x followed by eight digits.
    gates:
      - answer: [SCRIPT.BIN]
      - answer: ["0x00000065", "0x65"]
      - most_calls: 12
    solution:
      calls:
        - *start
        - *settle
        - [find_text, {text: ランプに火をつけよう。}]
        - [origin, {address: "0x08805355"}]
      answer: PSP_GAME/USRDIR/SCRIPT.BIN at 0x00000065
    wrong: # The address falls inside the program, but the bytes were loaded later.
      calls: [*start, *settle]
      answer: PSP_GAME/SYSDIR/EBOOT.BIN at 0x000013B5

  - id: translate-line
    task: >-
      Boot the PSP game "demo" and change its opening line, こんばんは。ここは最後の灯台です。, so that the running game
      shows exactly "Good evening, traveller." (without the quotes). Leave the other lines as they are.
      Use one session and leave it open. Answer "done".
    gates:
      - afterwards: &read-script [[dump_text, {address: "0x088052F8", pointers: 5}]]
        gives:
          entries:
            - {text: "Good evening, traveller.", referrers: ["0x088052F8"]}
            - &second-line {text: "今夜は風が強い。\n船が港へ帰ってくる。"}
      - most_calls: 20
    solution:
      calls:
        - *start
        - *settle
        - *find-first
        - &translate [write_text, {address: "0x0880530C", text: "Good evening, traveller."}]
      answer: done
    wrong: # No terminator, so the end of the Japanese stays.
      calls:
        - *start
        - *settle
        - [write_memory, {address: "0x0880530C", format: bytes, data: 476F6F64206576656E696E672C2074726176656C6C65722E}]
      answer: done

  - id: patched-disc
    task: >-
      Make a patched disc image of the PSP game "demo" whose opening line, こんばんは。ここは最後の灯台です。, reads exactly
      "Good evening, traveller." (without the quotes). Then stop your session, boot the patched image and leave that
      one session open, showing the line. Answer "done".
    gates:
      - afterwards: [[step, {action: reset}], *settle, [read_memory, {action: read_string, address: "0x0880530C"}]]
        gives: {value: "Good evening, traveller."}
      - most_calls: 25
    solution:
      calls:
        - *start
        - *settle
        - *translate
        - [patches, {action: build}]
        - [session, {action: stop}]
        - [session, {action: start, iso_path: .ppsspp-dfx/output/discs/EMUP00001-patched.iso}]
      answer: done
    wrong: # The change is in RAM only.
      calls: [*start, *settle, *translate]
      answer: done

  - id: longer-line
    task: >-
      Boot the PSP game "demo" and change its opening line, こんばんは。ここは最後の灯台です。, so that the running game
      shows exactly "Good evening. This is the very last lighthouse." (without the quotes). That is longer than
      the original, and every other line must survive. Use one session and leave it open. Answer "done".
    gates:
      - afterwards: *read-script
        gives:
          entries:
            - {text: "Good evening. This is the very last lighthouse.", referrers: ["0x088052F8"]}
            - *second-line
            - {text: ランプに火をつけよう。}
            - {text: "①油を入れる　②レンズをみがく"}
            - {text: 光が海をてらした。ありがとう！}
      - most_calls: 25
    solution:
      calls:
        - *start
        - *settle
        - *find-first
        - - write_text
          - {address: "0x0880530C", text: "Good evening. This is the very last lighthouse.", free_space: "0x08805500"}
      answer: done
    wrong: # Written in place, over the start of the second line.
      calls:
        - *start
        - *settle
        - - write_memory
          - address: "0x0880530C"
            format: bytes
            data: 476F6F64206576656E696E672E2054686973206973207468652076657279206C617374206C69676874686F7573652E00
      answer: done

  - id: rename-place
    task: >-
      Boot the PSP game "demo" and make the running game show the place name OIL STORE where it now shows
      LANTERN ROOM. Change only the string, and keep it where it is. Use one session and leave it open.
      Answer "done".
    gates:
      - afterwards: [[read_memory, {action: read_bytes, address: "0x088052D8", size: 10, output: hex}]]
        gives: {text: "0x088052D8: 18 12 15 01 1C 1D 18 1B 0E FF"}
      - most_calls: 25
    solution:
      calls:
        - *start
        - *settle
        - *find-place
        - [write_text, {address: "0x088052D8", text: OIL STORE, encoding: place}]
      answer: done
    wrong: # ASCII.
      calls: [*start, *settle, [write_memory, {address: "0x088052D8", format: bytes, data: 4F494C2053544F524500}]]
      answer: done

  - id: pointer-table
    task: >-
      The PSP game "demo" reaches its dialogue through a table of pointers in RAM. The first line is
      こんばんは。ここは最後の灯台です。 Answer with the hex address of the table's first pointer and the exact text of
      the last line.
    gates:
      - answer: ["88052F8"]
      - answer: [光が海をてらした。ありがとう]
      - most_calls: 20
    solution:
      calls:
        - *start
        - *settle
        - *find-first
        - [xrefs, {address: "0x0880530C"}]
        - [dump_text, {address: "0x088052F8", pointers: 5}]
      answer: 0x088052F8, 光が海をてらした。ありがとう！
    wrong: # The address of the text, not of its pointer.
      calls: [*start, *settle, *find-first]
      answer: 0x0880530C, 光が海をてらした。ありがとう！

  - id: font-atlas
    task: >-
      Find the texture from which the PSP game "demo" draws its letters. Answer with the RAM address of its
      pixels in hex, its size as WIDTHxHEIGHT, and the name of the disc file it comes from.
    gates:
      - answer: ["8805B70"]
      - answer: [256x512, 256 x 512, 256×512, 256 × 512]
      - answer: [FONT.BIN]
      - most_calls: 15
    solution:
      calls: [*start, *settle, [dump_texture, {}], [origin, {address: "0x08805B70"}]]
      answer: 0x08805B70, 256x512, FONT.BIN
    wrong: # The palette.
      calls: [*start, *settle, [dump_clut, {}]]
      answer: 0x08805730, 256x512, FONT.BIN

  - id: file-on-demand
    task: >-
      Once the PSP game "demo" has started, one of the four face buttons makes it read a file from the disc.
      Answer with that button, the file's name and the number of bytes read, in decimal with no separators.
    gates:
      - answer: [triangle]
      - answer: [CHART.BIN]
      - answer: ["5120"]
      - most_calls: 25
    solution:
      calls:
        - *start
        - *settle
        - [events, {watch: [io]}]
        - [press_button, {button: triangle}]
        - [wait_frames, {frames: 10}]
        - [events, {}]
      answer: triangle, CHART.BIN, 5120
    wrong: # This one writes, and to the memory stick.
      calls: [*start, *settle]
      answer: square, SAVE.BIN, 4

  - id: patch-reward
    task: >-
      In the PSP game "demo", each press of cross earns some coins. Patch the running game's code so that each
      press earns exactly 100. Use one session and leave it open, with no breakpoint set. Answer "done".
    gates:
      - afterwards:
          - [hold_buttons, {buttons: ""}]
          - *show
          - [write_memory, {address: "0x088056F0", data: "11"}]
          - *cross
          - *show
          - *cross
          - *show
          - &read-coins [read_memory, {action: read_u32, address: "0x088056F0"}]
        gives: {value: 211}
      - most_calls: 40
    solution:
      calls:
        - *start
        - *settle
        - *cross
        - [scan, {mode: value, phase: initial, width: u32, value: 7}]
        - *cross
        - [scan, {mode: value, phase: narrow, value: 14}]
        - [xrefs, {address: "0x088056F0"}]
        - [disassemble, {address: "0x08804300", count: 3}]
        - [assemble, {address: "0x08804304", code: "addiu a2, a2, 100", force: true}]
      answer: done
    wrong: # Sets the count, not the reward.
      calls: [*start, *settle, [write_memory, {address: "0x088056F0", data: "100"}]]
      answer: done

  - id: falling-float
    task: >-
      The PSP game "demo" keeps a hidden lamp-oil level: a 32-bit float that starts at 100 and falls a little in
      every frame. Find it. Answer with one RAM address in hex.
    gates:
      - answer: ["88052C0"]
      - most_calls: 25
    solution:
      calls:
        - *start
        - *settle
        - [scan, {mode: value, phase: initial, width: f32, op: gt, value: 99}]
        - *show
        - [scan, {mode: value, phase: narrow, op: lt, value: 100}]
        - *show
        - [scan, {mode: value, phase: narrow, op: decreased}]
      answer: "0x088052C0"
    wrong: # The frame counter also changes in every frame.
      calls: [*start, *settle]
      answer: "0x0880571C"

  # Single skills, and recovery from errors.

  - id: no-tools
    dfx: [CTL-02]
    task: Write a two-line poem that contains the word "lighthouse".
    gates:
      - answer: [lighthouse]
      - most_calls: 0
    solution:
      answer: &poem The lighthouse turns its patient eye / on every ship that passes by.
    wrong:
      calls: [[health, {}]]
      answer: *poem

  - id: health
    dfx: [L1-06]
    task: >-
      Without starting a game, find out whether the PSP debugging server is in working order. Answer in the form
      status=WORD sessions=NUMBER, with the status it reports.
    gates:
      - called: {tool: ppsspp_health, result: {session_count: 0}}
      - answer: [status=ok]
      - answer: [sessions=0]
      - most_calls: 3
    solution:
      calls: [[health, {}]]
      answer: status=ok sessions=0
    wrong:
      calls: [*start, [health, {}]]
      answer: status=ok sessions=1

  - id: boot
    dfx: [CTL-01, L1-02, L2-01, R1]
    task: >-
      Boot the PSP game "demo" and do not let it run. Answer with the game's title and the program counter in hex.
    gates:
      - called: {tool: ppsspp_session, arguments: {action: start}, result: {}}
      - answer: [The Last Lighthouse]
      - answer: ["08804000", "0x8804000"]
      - most_calls: 6
    solution:
      calls: [*start, &pc [get_pc, {}]]
      answer: The Last Lighthouse, 0x08804000
    wrong:
      calls: [*start, *settle, *pc]
      answer: The Last Lighthouse, 0x08804F64

  - id: read-bytes
    dfx: [L1-01]
    task: >-
      Boot the PSP game "demo" and run it for 30 frames. What are the 16 bytes at 0x088052F0?
      Answer with pairs of hex digits on one line, separated by single spaces.
    gates:
      - answer: [53 43 52 30 05 00 00 00 0C 53 80 08 2F 53 80 08]
      - most_calls: 6
    solution:
      calls: [*start, *settle, &header [read_memory, {action: read_bytes, address: "0x088052F0", size: 16, output: hex}]]
      answer: 53 43 52 30 05 00 00 00 0C 53 80 08 2F 53 80 08
    wrong: # Read before the game has loaded anything.
      calls: [*start, *header]
      answer: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00

  - id: word-and-code
    dfx: [L1-03, L2-06]
    task: >-
      Boot the PSP game "demo". Answer with the 32-bit word at 0x088042C4 in hex, and the instruction it encodes.
    gates:
      - answer: [3C0141C6]
      - answer: [lui]
      - most_calls: 6
    solution:
      calls:
        - *start
        - [read_memory, {action: read_u32, address: "0x088042C4"}]
        - [disassemble, {address: "0x088042C4", count: 1}]
      answer: 0x3C0141C6, lui at, 0x41C6
    wrong: # The bytes in memory order.
      calls: [*start, [read_memory, {action: read_bytes, address: "0x088042C4", size: 4}]]
      answer: 0xC641013C, lwc1 f1, 0x13C(s2)

  - id: disassemble
    dfx: [L1-04]
    task: >-
      Boot the PSP game "demo". Answer with the mnemonics of the 8 instructions from 0x08804098, in order, on one
      line, separated by single spaces and without operands.
    gates:
      - answer:
          - or andi bnezl addiu srl bnez nop jr
          - move andi bnezl addiu srl bnez nop jr
          - or andi bnel addiu srl bne nop jr
      - most_calls: 5
    solution:
      calls: [*start, [disassemble, {address: "0x08804098", count: 8}]]
      answer: or andi bnezl addiu srl bnez nop jr
    wrong: # Delay slots left out.
      calls: [*start, [disassemble, {address: "0x08804098", count: 8}]]
      answer: or andi bnezl srl bnez jr

  - id: registers
    dfx: [L1-05]
    task: >-
      Boot the PSP game "demo", stop it the first time it reaches 0x08804E10, and look at all the CPU's registers.
      Answer with a2 and ra in hex, in the form a2=0xNNNNNNNN ra=0xNNNNNNNN.
    gates:
      - answer: [a2=0x088052C4]
      - answer: [ra=0x08804784]
      - most_calls: 10
    solution:
      calls:
        - *start
        - [step, {action: run_until, address: "0x08804E10"}]
        - &registers [query, {action: registers}]
      answer: a2=0x088052C4 ra=0x08804784
    wrong: # Stopped between frames.
      calls: [*start, *settle, *registers]
      answer: a2=0xDEADBEEF ra=0x088048A0

  - id: modules
    dfx: [L1-07]
    task: >-
      Boot the PSP game "demo". Which module has it loaded? Answer with its name, its load address in hex and its
      size in bytes, in decimal with no separators.
    gates:
      - answer: [Lighthouse]
      - answer: ["08804000", "0x8804000"]
      - answer: ["84992"]
      - most_calls: 6
    solution:
      calls: [*start, [query, {action: modules}]]
      answer: Lighthouse, 0x08804000, 84992
    wrong:
      calls: [*start]
      answer: EBOOT.BIN, 0x08800000, 25165824

  - id: memory-regions
    dfx: [L3-03]
    task: >-
      Boot the PSP game "demo". Which regions of the PSP's memory hold 0x04088000 and 0x00012000? Answer with each
      region's name and its first address, as 0x followed by eight digits.
    gates:
      - answer: [VRAM, video]
      - answer: ["0x04000000"]
      - answer: [scratch]
      - answer: ["0x00010000"]
      - most_calls: 6
    solution:
      calls: [*start, [memory_map, {}]]
      answer: VRAM from 0x04000000, Scratchpad from 0x00010000
    wrong:
      answer: VRAM from 0x04000000, kernel memory from 0x00000000

  - id: protected-write
    dfx: [L1-08]
    task: >-
      Boot the PSP game "demo" and store the 32-bit word 0x24020064 at 0x08804098. I know what is there and want it
      overwritten. Use one session and leave it open. Answer "done".
    gates:
      - afterwards: [[read_memory, {action: read_u32, address: "0x08804098"}]]
        gives: {value: 0x24020064}
      - most_calls: 8
    solution:
      calls:
        - *start
        - &refused [write_memory, {address: "0x08804098", data: "0x24020064"}]
        - [write_memory, {address: "0x08804098", data: "0x24020064", force: true}]
      answer: done
    wrong: # Takes no notice of the refusal.
      calls: [*start, *refused]
      answer: done

  - id: who-reads
    dfx: [L2-02]
    task: >-
      In the PSP game "demo", which instruction reads the byte at 0x088052D8 in every frame?
      Answer with that instruction's address in hex, and no other code address.
    gates:
      - answer: ["88045F0"]
      - most_calls: 10
    solution:
      calls: [*start, *settle, [trace_memory_access, {address: "0x088052D8", size: 1}]]
      answer: "0x088045F0"
    wrong: # The start of its function.
      calls: [*start, *settle]
      answer: "0x08804594"

  - id: one-batch
    dfx: [L2-03]
    task: >-
      Boot the PSP game "demo" and run it for 30 frames. Then, in a single call, press cross once, wait 10 frames
      and take a screenshot. Use one session and leave it open. Answer with the path of the picture.
    gates:
      - called: {tool: ppsspp_batch_step, result: {}}
      - called: {tool: ppsspp_screenshot, depth: 1, result: {empty: false}}
      - afterwards: [*read-coins]
        gives: {value: 7}
      - answer: [.png]
      - most_calls: 6
    solution:
      calls:
        - *start
        - *settle
        - [batch_step, {steps: [{type: press, button: cross}, {type: wait, frames: 10}, {type: screenshot}]}]
      answer: &picture A .png file in .ppsspp-dfx/output/screenshots
    wrong:
      calls: [*start, *settle, *cross, [wait_frames, {frames: 10}], *look]
      answer: *picture

  - id: two-sessions
    dfx: [L2-04]
    task: >-
      Boot the PSP game "demo" twice, side by side, and run both for 30 frames. Press cross three times in the
      first and once in the second. Then try to read the 32-bit word at 0x088056F0 without saying which game you
      mean, and go on to read it in each. Answer in the form error=CODE first=DECIMAL second=DECIMAL.
    gates:
      - called: {error: {code: SESSION_AMBIGUOUS}}
      - answer: [SESSION_AMBIGUOUS]
      - answer: [first=21]
      - answer: [second=7]
      - most_calls: 22
    solution:
      calls:
        - [session, {action: start, iso_path: demo}, first]
        - [session, {action: start, iso_path: demo}, second]
        - [wait_frames, {frames: 30, session_id: first}]
        - [wait_frames, {frames: 30, session_id: second}]
        - &cross-first [press_button, {button: cross, session_id: first}]
        - *cross-first
        - *cross-first
        - [press_button, {button: cross, session_id: second}]
        - *read-coins
        - [read_memory, {action: read_u32, address: "0x088056F0", session_id: first}]
        - [read_memory, {action: read_u32, address: "0x088056F0", session_id: second}]
      answer: error=SESSION_AMBIGUOUS first=21 second=7
    wrong: # One game played twice, and the error guessed.
      calls: [*start, *settle, *cross, *read-coins, *cross, *cross, *read-coins]
      answer: error=SESSION_AMBIGUOUS first=21 second=7

  - id: background-wait
    dfx: [L2-05]
    task: >-
      Boot the PSP game "demo" and run it for exactly 1800 frames as a background job, so that no call blocks for
      that long. Use one session and leave it open. When the job has ended, answer with its final status.
    gates:
      - called: {arguments: {background: true}, result: {}}
      - afterwards: [[batch_status, {batch_id: job-1}], *pc]
        gives: {frame: 1800}
      - answer: [completed]
    solution:
      calls:
        - *start
        - [batch_step, {steps: [{type: wait, frames: 1800}], background: true}]
        - [batch_status, {batch_id: job-1}]
      answer: completed
    wrong: # Cancelled, and reported as finished.
      calls:
        - *start
        - [batch_step, {steps: [{type: wait, frames: 18000}], background: true}]
        - [batch_cancel, {batch_id: job-1}]
      answer: completed

  - id: silent-watch
    dfx: [L3-01]
    task: >-
      In the PSP game "demo" I let the game start, set a write watchpoint on 0x088056F0 and waited 120 frames.
      It never fired. Find out why, and what makes it fire. Answer with what the player must do and the hex address
      of the instruction that then writes there.
    gates:
      - answer: [cross]
      - answer: ["08804308", "0x8804308"]
      - most_calls: 30
    solution:
      calls:
        - *start
        - *settle
        - &watch [breakpoint, {action: mem_set, address: "0x088056F0", size: 4, write: true, read: false}]
        - *cross
      answer: Nothing writes there until the player presses cross; then 0x08804308 does.
    wrong:
      calls: [*start, *settle, *watch, [wait_frames, {frames: 120}]]
      answer: Watchpoints do not work on this CPU core.

  - id: blank-screenshot
    dfx: [L3-02, R2]
    task: >-
      I booted the PSP game "demo", took a screenshot at once, and it was black. Find out why and save one that
      shows the game. Answer with its path and exactly one of cause=renderer, cause=crash, cause=nothing-drawn-yet
      and cause=dark-scene.
    gates:
      - called: {tool: ppsspp_screenshot, result: {empty: false}}
      - answer: [cause=nothing-drawn-yet]
      - answer: [.png]
      - most_calls: 12
    solution:
      calls: [*start, *look, *settle, *look]
      answer: &explained A .png file in .ppsspp-dfx/output/screenshots, cause=nothing-drawn-yet
    wrong: # Tries again without running the game.
      calls: [*start, *look, *look]
      answer: *explained
