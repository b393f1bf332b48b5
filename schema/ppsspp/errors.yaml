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
PPSSPP_NOT_FOUND:
  meaning: No PPSSPP program was found, or it cannot be run.
  next: Set PPSSPP_DFX_EXE_PATH, or ppsspp_exe in .ppsspp-dfx/config/project.yaml.
PORT_CONFLICT:
  meaning: The port in PPSSPP_DFX_WS_PORT is taken.
  next: Unset that variable to have a free port chosen.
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
HARDWARE_RENDERER:
  meaning: The picture is on the host's GPU, and VRAM is stale.
  next: Turn on Settings > Graphics > Software rendering in PPSSPP, or start with renderer "software".
REPLAY_EMPTY:
  meaning: There is no recording to save or play.
  next: Call begin, play some frames, then save.
CHECKPOINT_DIVERGED:
  meaning: Playing a checkpoint did not lead to the saved state.
  next: Use the same game image and PPSSPP build, or save it again.
CHECKPOINT_UNAVAILABLE:
  meaning: This session's past cannot be played again.
  next: Start a session from boot, and drive it only through these tools.
ROUTINE_FAILED:
  meaning: A routine of the game did not return when it was called on a copy of memory.
  next: Check its address and arguments with a trace of a real call.
