# `next` ends the message unless the raiser knows better. Any tool may raise a `common` code; others it must list.
ARGS_INVALID:
  meaning: An argument is missing, unknown or out of range, or the tool does not exist.
  next: Correct the call.
  common: true
ADDR_INVALID:
  meaning: An address is malformed, ambiguous, unknown or not mapped.
  next: Give an address such as 0x08804000 or a symbol; ppsspp_memory_map lists what is mapped.
  common: true
CONFIG_INVALID:
  meaning: A project file or environment variable cannot be understood.
  next: Correct it and call again.
  common: true
FILE_ERROR:
  meaning: A file cannot be read or written.
  next: Check the path, its permissions and the free space.
  common: true
PATH_FORBIDDEN:
  meaning: A file lies outside the project and the game's folders.
  next: Use a path inside the project, or ask the user to set PPSSPP_DFX_ISO_ROOT.
  common: true
IMAGE_INVALID:
  meaning: A disc image or executable is damaged, encrypted or of an unknown kind.
  next: Use an intact ISO, CSO, CHD, PBP, ELF, PRX or RAM dump.
  common: true
RATE_LIMIT_EXCEEDED:
  meaning: One tool was called too often within a minute.
  next: Wait, or do more in each call.
  common: true
POLICY_DENIED:
  meaning: The server's flags forbid the call.
  next: Do without it; only the user can change the flags.
  common: true
BUDGET_EXHAUSTED:
  meaning: The call, execution or time budget is spent.
  next: This is final. Stop the session and report what you have.
  common: true
CANCELLED:
  meaning: The call was cancelled or ran out of time, and has cleaned up.
  next: Call again, with a smaller job if it ran out of time.
  common: true
INTERNAL:
  meaning: A defect in emuprobe. The server lives on.
  next: Report this message as a bug.
  common: true
SESSION_NOT_FOUND:
  meaning: No session, or none with that id.
  next: Start one with ppsspp_session.
  common: true
SESSION_AMBIGUOUS:
  meaning: Several sessions exist and none was named.
  next: Pass session_id.
  common: true
SESSION_BUSY:
  meaning: Another call has been driving the CPU for 5 s.
  next: Wait for it, or cancel its job with ppsspp_batch_cancel.
  common: true
SESSION_EXPIRED:
  meaning: The emulator's process has ended.
  next: Boot again with ppsspp_step action reset, or stop the session.
  common: true
NEEDS_EMULATOR:
  meaning: The session is an opened image, which cannot run or be written.
  next: Use ppsspp_session action start.
  common: true
WS_CONNECT_FAILED:
  meaning: Nothing answers at the debugger's address.
  next: Check that PPSSPP runs with "Allow remote debugger" on, and its port.
  common: true
WS_DISCONNECTED:
  meaning: The connection dropped during the call.
  next: Call again to reconnect.
  common: true
WS_TIMEOUT:
  meaning: The emulator did not answer in time.
  next: Call again to reconnect; if it stays silent, stop the session.
  common: true
PPSSPP_PROTOCOL_ERROR:
  meaning: The emulator refused a request or sent something unreadable.
  next: Check the arguments against the emulator's message.
  common: true
CPU_STATE_ERROR:
  meaning: No game is loaded.
  next: Load a game in PPSSPP.
  common: true
CPU_FREEZE_SUSPECTED:
  meaning: The emulator answers, but its CPU neither advances nor stops.
  next: Bring its window forward, or boot again with ppsspp_step action reset.
  common: true
PAUSE_MENU_OPEN:
  meaning: PPSSPP's pause menu is open.
  next: Ask the user to close it.
  common: true
GAME_CRASHED:
  meaning: The game hit a bad jump or a break instruction, or after PPSSPP 1.20 a bad access.
  next: Inspect it with ppsspp_query, then reboot with ppsspp_step action reset.
  common: true
GAME_EXITED:
  meaning: The game has asked to quit, and is held just before it does.
  next: Inspect it if you wish, then reboot with ppsspp_step action reset or stop the session.
  common: true
PPSSPP_NOT_FOUND:
  meaning: No PPSSPP program was found, or it cannot be run.
  next: Set PPSSPP_DFX_EXE_PATH, or ppsspp_exe in .ppsspp-dfx/config/project.yaml.
ISO_NOT_FOUND:
  meaning: The game's file does not exist.
  next: Give its path, or "demo".
BOOT_TIMEOUT:
  meaning: The emulator ended or did not load the game in time.
  next: Read its log with ppsspp_analyze_log.
PORT_CONFLICT:
  meaning: The port in PPSSPP_DFX_WS_PORT is taken.
  next: Unset that variable to have a free port chosen.
PROTECTED_ADDRESS:
  meaning: A write would touch loaded code or kernel memory.
  next: 'Pass force: true if that is meant.'
VERIFY_MISMATCH:
  meaning: What was read back differs from what was written.
  next: Check that the target can be written.
STEP_NO_ADVANCE:
  meaning: A step did not come back in time. The CPU is paused.
  next: See where it is with ppsspp_query action threads.
STEP_OUT_ERROR:
  meaning: The current function has no path that returns.
  next: Use run_until or a breakpoint.
BREAKPOINT_ERROR:
  meaning: No such breakpoint, or its condition or format is wrong.
  next: List them with ppsspp_breakpoint.
FUNC_NOT_FOUND:
  meaning: No function lies at that address.
  next: List them with ppsspp_query action funcs.
CAPTURE_EMPTY:
  meaning: The game showed or drew nothing to capture.
  next: Run the game further with ppsspp_wait_frames.
HARDWARE_RENDERER:
  meaning: The picture is on the host's GPU, and VRAM is stale.
  next: Turn on Settings > Graphics > Software rendering in PPSSPP, or start with renderer "software".
REPLAY_EMPTY:
  meaning: There is no recording to save or play.
  next: Call begin, play some frames, then save.
STEP_INVALID:
  meaning: A batch step lacks a field that its type needs. Nothing ran.
  next: Correct the step.
BATCH_BUDGET_EXCEEDED:
  meaning: A batch cannot finish within the foreground limit.
  next: 'Pass background: true and poll ppsspp_batch_status.'
BATCH_STEP_FAILED:
  meaning: A step failed. The message lists what ran.
  next: Deal with that step's error.
BATCH_NOT_FOUND:
  meaning: No such job. The last 32 finished jobs are kept.
  next: List them with ppsspp_batch_list.
BATCH_ALREADY_FINISHED:
  meaning: The job has already ended.
  next: Read its result with ppsspp_batch_status.
MANIFEST_ERROR:
  meaning: scripts.manifest.yaml is wrong.
  next: Correct it and call ppsspp_reload_scripts.
SCRIPT_NOT_FOUND:
  meaning: No such script, or its file is missing.
  next: List them with ppsspp_list_scripts.
SCRIPT_CONTRACT_ERROR:
  meaning: A script refused its input, failed or returned the wrong thing.
  next: Correct the input or the script.
SCRIPT_TIMEOUT:
  meaning: A script ran out of time and was ended.
  next: Shorten its work, or raise timeout_s in the manifest (a call ends after 40 s at most).
CHECKPOINT_DIVERGED:
  meaning: Playing a checkpoint did not lead to the saved state.
  next: Use the same game image and PPSSPP build, or save it again.
CHECKPOINT_UNAVAILABLE:
  meaning: This session's past cannot be played again.
  next: Start a session from boot, and drive it only through these tools.
TEXT_OVERFLOW:
  meaning: The new text is longer than its place.
  next: Shorten it, or write it to its file with grow.
TEXT_UNENCODABLE:
  meaning: The encoding lacks some characters.
  next: Replace them, or have the font tool fit the game's font to them.
ROUTINE_FAILED:
  meaning: A routine of the game did not return when it was called on a copy of memory.
  next: Check its address and arguments with a trace of a real call.
WRONG_DISC:
  meaning: The disc is not the original that the project was made from.
  next: Give that original, or force the build.
