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
  next: Use an intact image, game folder or program.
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
  next: Wait for it, or cancel its job.
  common: true
SESSION_EXPIRED:
  meaning: The emulator's process has ended.
  next: Boot again with ppsspp_step action reset, or stop the session.
  common: true
NEEDS_EMULATOR:
  meaning: The session is an opened image, which cannot run or be written.
  next: Use the session tool's action start.
  common: true
GAME_EXITED:
  meaning: The game has quit, or is held just before it does.
  next: Inspect it if you wish, then reset it or start a new session.
  common: true
ISO_NOT_FOUND:
  meaning: The game's file does not exist.
  next: Give its path, or "demo".
BOOT_TIMEOUT:
  meaning: The emulator ended or did not load the game in time.
  next: Read its log, or run `emuprobe doctor`.
PROTECTED_ADDRESS:
  meaning: A write would touch loaded code or kernel memory.
  next: 'Pass force: true if that is meant.'
VERIFY_MISMATCH:
  meaning: What was read back differs from what was written.
  next: Check that the target can be written.
CAPTURE_EMPTY:
  meaning: The game showed or drew nothing to capture.
  next: Run the game further with wait_frames.
STEP_INVALID:
  meaning: A batch step lacks a field that its type needs. Nothing ran.
  next: Correct the step.
BATCH_BUDGET_EXCEEDED:
  meaning: A batch cannot finish within the foreground limit.
  next: 'Pass background: true and poll batch_status.'
BATCH_STEP_FAILED:
  meaning: A step failed. The message lists what ran.
  next: Deal with that step's error.
BATCH_NOT_FOUND:
  meaning: No such job. The last 32 finished jobs are kept.
  next: List them with batch_list.
BATCH_ALREADY_FINISHED:
  meaning: The job has already ended.
  next: Read its result with batch_status.
MANIFEST_ERROR:
  meaning: scripts.manifest.yaml is wrong.
  next: Correct it and call reload_scripts.
SCRIPT_NOT_FOUND:
  meaning: No such script, or its file is missing.
  next: List them with list_scripts.
SCRIPT_CONTRACT_ERROR:
  meaning: A script refused its input, failed or returned the wrong thing.
  next: Correct the input or the script.
SCRIPT_TIMEOUT:
  meaning: A script ran out of time and was ended.
  next: Shorten its work, or raise timeout_s in the manifest (a call ends after 40 s at most).
TEXT_OVERFLOW:
  meaning: The new text is longer than its place.
  next: Shorten it, or write it to its file with grow.
TEXT_UNENCODABLE:
  meaning: The encoding lacks some characters.
  next: Replace them, or have the font tool fit the game's font to them.
WRONG_DISC:
  meaning: The disc is not the original that the project was made from.
  next: Give that original, or force the build.
