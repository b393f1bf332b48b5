# The names are those of DOSBox-X-MCP-Debugger, wherever it has one.
INVALID_PARAMETER:
  meaning: An argument is missing, unknown or out of range, or the tool does not exist.
  next: Correct the call.
  common: true
  replaces: [ARGS_INVALID]
INVALID_ADDRESS:
  meaning: An address is malformed or unknown.
  next: Give SEG:OFF in hex, such as 1234:0100 or ds:si, a symbol, or a linear address such as 0x12440.
  common: true
  replaces: [ADDR_INVALID]
DOSBOX_NOT_CONNECTED:
  meaning: There is no such session, or its emulator has ended.
  next: Start one with dosbox_session.
  common: true
  replaces: [SESSION_NOT_FOUND, SESSION_EXPIRED]
INTERNAL_ERROR:
  meaning: A defect in emuprobe. The server lives on.
  next: Report this message as a bug.
  common: true
  replaces: [INTERNAL]
DOSBOX_TIMEOUT:
  meaning: The monitor did not answer, because the emulator hangs or the game has overwritten it.
  next: Stop the session, and start another.
  common: true
EXECUTION_TIMEOUT:
  meaning: The game did not stop in time. It runs on, and may stop later.
  next: See get_debug_status. Memory can still be read.
  common: true
MEMORY_ERROR:
  meaning: No memory is there, or it cannot be used in that way.
  next: Give another address.
  common: true
PROTECTED_MODE:
  meaning: The game runs under a DOS extender, where the monitor cannot see its CPU.
  next: Pause, keys, pictures, memory and the file log work. The rest needs a DOSBox-X with its own debugger.
  common: true
VECTOR_TAKEN:
  meaning: The game has written its own handler over an interrupt vector that the monitor needs.
  next: Do without that ability, or put the monitor's handler back with write_memory.
  common: true
DOSBOX_NOT_FOUND:
  meaning: No DOSBox-X program was found, or it cannot be run.
  next: Install DOSBox-X, or set EMUPROBE_DOSBOX to its path.
DEBUGGER_NOT_STOPPED:
  meaning: The call needs a stopped game.
  next: Call pause_execution first.
ALREADY_RUNNING:
  meaning: The game is running.
  next: Call pause_execution, or see get_debug_status.
ALREADY_STOPPED:
  meaning: The game is stopped.
  next: See get_debug_status.
REGISTER_NOT_WRITABLE:
  meaning: Changing that register would derail the program.
  next: 'Pass force: true if that is meant.'
PORT_NOT_WRITABLE:
  meaning: Only the VGA's ports may be written.
  next: Give one from 3B4 to 3DA.
BREAKPOINT_NOT_FOUND:
  meaning: No breakpoint has that id.
  next: See list_breakpoints.
BREAKPOINT_ALREADY_EXISTS:
  meaning: The same breakpoint is set already.
  next: Use that one, or delete it first.
FRAME_TOO_LARGE:
  meaning: The raw pixels would not fit in a result.
  next: Give max_width, or take format png.
COMPOSITE_UNSUPPORTED_BACKEND:
  meaning: A stock DOSBox-X cannot capture its scaled window.
  next: Use capture_frame, which has the game's own pixels.
ABSOLUTE_MOUSE_UNAVAILABLE:
  meaning: The mouse driver has no range in this video mode.
  next: Use move_mouse_relative.
INPUT_RECEIPT_EXPIRED:
  meaning: No input of the last 4,096 has that number.
  next: Give the input_sequence of a recent key or click.
TRACE_NOT_FOUND:
  meaning: No trace of the last 100 has that id.
  next: See list_execution_traces.
