description: >-
  start boots iso_path ("demo" is built in) in a private PPSSPP. attach joins a PPSSPP already running. open reads a disc,
  executable or RAM dump with no emulator. get reports state. stop ends or detaches. Headless starts paused: run it with
  wait_frames.
toolset: core
effect: control
effect_by_action: {start: run, get: read, list: read, open: read}
never_refused: [stop]
errors: [PPSSPP_NOT_FOUND, ISO_NOT_FOUND, BOOT_TIMEOUT, PORT_CONFLICT, CHECKPOINT_DIVERGED, CHECKPOINT_UNAVAILABLE]
examples:
  - {action: start, iso_path: demo}
  - {action: attach, url: '127.0.0.1:12345'}
input:
  type: object
  required: [action]
  x-needs: {start: [iso_path|checkpoint], open: [iso_path]}
  properties:
    action: {type: string, enum: [start, attach, open, stop, get, wait_ready, list]}
    iso_path: {type: string, maxLength: 4096}
    session_id: {type: string}
    url: {type: string, maxLength: 256, description: 'attach: host:port'}
    paused: {type: boolean, description: 'start: stop at the entry point'}
    core: {type: string, enum: [interpreter, jit, ir], description: 'start: best left out'}
    renderer: {type: string, enum: [software, hardware]}
    clock: {type: integer, format: uint32, description: 'start: Unix time at power-on; fixed if omitted'}
    checkpoint: {type: string, maxLength: 64, description: 'start: restore this'}
    state: {type: string, maxLength: 4096, description: 'start: PPSSPP save state file'}
    save: {type: string, maxLength: 4096, description: 'start: folder or ZIP of a save'}
    timeout_s: {type: number, minimum: 0, maximum: 3600, default: 75.0}
    probe_addr: {$ref: '#/$defs/Address'}
    wait_ready: {type: boolean, default: false, description: start always waits}
    resilient: {type: boolean, default: false, description: 'start: retry a failed boot'}
output: {$ref: '#/$defs/SessionInfo'}
