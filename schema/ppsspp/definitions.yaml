# Shared by the PSP's tools, beside those of common/definitions.yaml.
Button:
  type: string
  enum: [cross, circle, triangle, square, up, down, left, right, start, select, home, screen, note, ltrigger, rtrigger,
    hold, wlan, remote_hold, vol_up, vol_down, disc, memstick, forward, back, playpause]
StopReason:
  type: string
  enum: [cpu.breakpoint, memory.breakpoint, step, frames, condition, pause, entry, timeout, crash, exit, external, resumed]
EventKind:
  type: string
  enum: [stop, log, module, output, crash, input, io, session]
Tap:
  type: string
  enum: [output, io]
CheckName:
  type: string
  enum: [iso_loaded, cpu_running, ws_connected, game_mode_valid]
TrustLevel:
  type: string
  enum: [high]
PictureFormat:
  type: string
  enum: [png]
Game:
  type: object
  required: [id, version, title]
  properties:
    id: {type: string}
    version: {type: string}
    title: {type: string}
EmulatorVersion:
  type: object
  required: [name, version]
  properties:
    name: {type: string}
    version: {type: string}
SessionInfo:
  type: object
  required: [session_id, iso_path, pid, ws_url, created_at, last_active_at, exec_count, ws_connected, recovered, restored,
    ppsspp_version, emulator, state, notes]
  properties:
    session_id: {type: string}
    iso_path: {type: string}
    pid: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
    ws_url: {type: string}
    created_at: {type: string}
    last_active_at: {type: string}
    exec_count: {type: integer, format: uint64}
    ws_connected: {type: boolean}
    recovered: {type: integer, format: uint32, description: 'Times the emulator was launched again, also by a reset or a restore.'}
    restored: {type: integer, format: uint32, description: 1 if a checkpoint was restored.}
    ppsspp_version: {anyOf: [{$ref: '#/$defs/EmulatorVersion'}, {type: 'null'}]}
    emulator: {type: string, enum: [none, ppsspp, simulator], description: none is an opened image.}
    state: {type: string, enum: [running, paused, menu, crashed, finished, frozen, unreachable, exited, stopped, static]}
    game: {$ref: '#/$defs/Game'}
    frame: {type: integer, format: uint64}
    notes: {type: array, items: {type: string}, description: 'What this emulator cannot do, and whether it is exposed.'}
    action: {type: string, enum: [start, attach, open, stop, get, wait_ready, list], x-type: SessionArgsAction}
    ready: {type: boolean}
    elapsed_s: {type: number}
    probe_addr: {$ref: '#/$defs/Hex'}
    probe_value: {$ref: '#/$defs/Hex'}
    note: {type: string}
    count: {type: integer, format: uint32, description: list}
    sessions: {anyOf: [{type: array, items: {type: object, x-open: true}}, {type: 'null'}],
      description: 'list: each with the fields above'}
Stop:
  description: Where and why the CPU stopped.
  type: object
  required: [pc, instruction, reason, ticks, frame]
  properties:
    pc: {$ref: '#/$defs/Hex'}
    symbol: {type: string}
    instruction: {type: string}
    reason: {$ref: '#/$defs/StopReason'}
    related_address: {$ref: '#/$defs/Hex', description: The memory that was accessed.}
    ticks: {type: integer, format: uint64}
    frame: {type: integer, format: uint64}
Instruction:
  type: object
  required: [address, text, encoding]
  properties:
    address: {$ref: '#/$defs/Hex'}
    text: {type: string}
    encoding: {$ref: '#/$defs/Hex'}
    label: {type: string}
    comment: {type: string}
Breakpoint:
  type: object
  required: [address, enabled, log, hits, filtered]
  properties:
    address: {$ref: '#/$defs/Hex'}
    symbol: {type: string}
    enabled: {type: boolean}
    log: {type: boolean}
    condition: {type: string}
    log_format: {type: string}
    size: {type: integer, format: uint32}
    read: {type: boolean}
    write: {type: boolean}
    change: {type: boolean}
    hits: {type: integer, format: uint64}
    filtered: {type: integer, format: uint64, description: 'Stops by the emulator that the range, condition or change
        test ruled out.'}
StackFrame:
  type: object
  required: [pc, entry, sp]
  properties:
    pc: {$ref: '#/$defs/Hex'}
    symbol: {type: string}
    entry: {$ref: '#/$defs/Hex'}
    sp: {$ref: '#/$defs/Hex'}
Thread:
  type: object
  required: [id, name, status, pc, entry, priority, isCurrent]
  properties:
    id: {type: integer, format: uint32}
    name: {type: string}
    status: {type: string}
    pc: {$ref: '#/$defs/Hex'}
    entry: {$ref: '#/$defs/Hex'}
    priority: {type: integer, format: int64}
    isCurrent: {type: boolean}
NamedRange:
  type: object
  required: [name, address, size]
  properties:
    name: {type: string}
    address: {$ref: '#/$defs/Hex'}
    size: {type: integer, format: uint32}
QueryData:
  type: object
  properties:
    game: {$ref: '#/$defs/Game'}
    paused: {type: boolean}
    stepping: {type: boolean}
    frame: {type: integer, format: uint64}
    registers: {type: object, additionalProperties: {type: string}}
    uintValue: {type: integer, format: uint32}
    hex: {$ref: '#/$defs/Hex'}
    floatValue: {type: string}
    frames: {type: array, items: {$ref: '#/$defs/StackFrame'}}
    modules: {type: array, items: {$ref: '#/$defs/NamedRange'}}
    functions: {type: array, items: {$ref: '#/$defs/NamedRange'}}
    total: {type: integer, format: uint32}
    truncated: {type: boolean}
PatternHit:
  type: object
  required: [address, context]
  properties:
    address: {$ref: '#/$defs/Hex'}
    context: {type: string}
StringHit:
  type: object
  required: [address, text]
  properties:
    address: {$ref: '#/$defs/Hex'}
    text: {type: string}
Probe:
  type: object
  required: [name, address, size, description]
  properties:
    name: {type: string}
    address: {$ref: '#/$defs/Hex'}
    size: {type: integer, format: uint32}
    description: {type: string}
Observation:
  type: object
  required: [name, address, size, value, error]
  properties:
    name: {type: string}
    address: {$ref: '#/$defs/Hex'}
    size: {type: integer, format: uint32}
    value: {type: string}
    values: {type: array, items: {type: integer, format: uint32}}
    error: {type: string}
HitCount:
  type: object
  required: [pc, count, first_seen, last_seen]
  properties:
    pc: {$ref: '#/$defs/Hex'}
    symbol: {type: string}
    count: {type: integer, format: uint64}
    first_seen: {type: number, description: Unix time.}
    last_seen: {type: number}
ProbeChange:
  type: object
  required: [probe, old, new, ts]
  properties:
    probe: {type: string}
    old: {type: integer, format: uint32}
    new: {type: integer, format: uint32}
    ts: {type: number}
AccessHit:
  description: The accesses by one instruction, with details of its first.
  type: object
  required: [pc, instruction, count, related_address, reason, ticks]
  properties:
    pc: {$ref: '#/$defs/Hex'}
    symbol: {type: string}
    instruction: {type: string}
    count: {type: integer, format: uint32}
    related_address: {$ref: '#/$defs/Hex'}
    reason: {$ref: '#/$defs/StopReason'}
    ticks: {type: integer, format: uint64}
    registers: {type: object, additionalProperties: {type: string}}
    backtrace: {type: array, items: {$ref: '#/$defs/StackFrame'}}
    strings: {type: object, additionalProperties: {type: string}, description: Text that the argument registers point
        at.}
BatchItem:
  type: object
  required: [type]
  x-needs: {press: [button], wait: [frames], hold: [buttons], analog: [x, y], until: [expression, frames]}
  properties:
    type: {type: string, enum: [press, wait, state_probe, screenshot, cpu_step, hold, analog, until]}
    button: {$ref: '#/$defs/Button'}
    duration: {type: integer, format: uint32, minimum: 0, maximum: 18000}
    frames: {type: integer, format: uint32, minimum: 0, maximum: 216000}
    names: {type: string}
    samples: {type: integer, format: uint32, minimum: 1, maximum: 600}
    source: {type: string, enum: [render, output]}
    mode: {type: string, enum: [into, over, out]}
    count: {type: integer, format: uint32, minimum: 1, maximum: 1000}
    buttons: {type: string, x-may-be-empty: true}
    x: {type: integer, format: uint32, minimum: 0, maximum: 255}
    y: {type: integer, format: uint32, minimum: 0, maximum: 255}
    expression: {type: string, maxLength: 1000}
BatchResult:
  type: object
  required: [index, type, status, error, data]
  properties:
    index: {type: integer, format: uint32}
    type: {type: string, enum: [press, wait, state_probe, screenshot, cpu_step, hold, analog, until], x-type: BatchItemType}
    status: {type: string, enum: [skipped, success, failure]}
    error: {type: string}
    data: {anyOf: [{anyOf: [{$ref: '#/$defs/PressButtonOutput'}, {$ref: '#/$defs/WaitFramesOutput'}, {$ref: '#/$defs/StateObserverOutput'},
            {$ref: '#/$defs/ScreenshotOutput'}, {$ref: '#/$defs/StepOutput'}, {$ref: '#/$defs/HoldButtonsOutput'}, {$ref: '#/$defs/SendAnalogOutput'}]},
        {type: 'null'}]}
JobResult:
  anyOf: [{$ref: '#/$defs/BatchStepOutput'}, {$ref: '#/$defs/ScanOutput'}, {$ref: '#/$defs/CheckpointOutput'},
    {$ref: '#/$defs/PatchesOutput'}]
Texture:
  type: object
  required: [index, address, width, height, pixel_format, swizzled, draws]
  properties:
    index: {type: integer, format: uint32}
    address: {$ref: '#/$defs/Hex'}
    width: {type: integer, format: uint32}
    height: {type: integer, format: uint32}
    pixel_format: {type: string}
    swizzled: {type: boolean}
    palette_address: {$ref: '#/$defs/Hex'}
    draws: {type: integer, format: uint32}
MemoryTag:
  type: object
  required: [type, address, size, tag, pc, allocated]
  properties:
    type: {type: string}
    address: {$ref: '#/$defs/Hex'}
    size: {type: integer, format: uint32}
    tag: {type: string}
    pc: {$ref: '#/$defs/Hex'}
    allocated: {type: boolean}
MemoryRegion:
  type: object
  required: [type, subtype, name, address, size]
  properties:
    type: {type: string, enum: [ram, vram, sram]}
    subtype: {type: string, enum: [primary, module]}
    name: {type: string}
    address: {$ref: '#/$defs/Hex'}
    size: {type: integer, format: uint32}
Check:
  type: object
  required: [name, passed, detail]
  properties:
    name: {$ref: '#/$defs/CheckName'}
    passed: {type: boolean}
    detail: {type: string}
LogLine:
  type: object
  required: [line_no, text]
  properties:
    line_no: {type: integer, format: uint64}
    text: {type: string}
Snapshot:
  type: object
  required: [handle, start, size_bytes, checksum]
  properties:
    handle: {type: string}
    start: {$ref: '#/$defs/Hex'}
    size_bytes: {type: integer, format: uint32}
    checksum: {type: string}
ByteChange:
  type: object
  required: [address, old, new]
  properties:
    address: {$ref: '#/$defs/Hex'}
    old: {type: integer, format: uint32}
    new: {type: integer, format: uint32}
ValueChange:
  type: object
  required: [frame, t_s, old, new]
  properties:
    frame: {type: integer, format: uint64}
    t_s: {type: number}
    old: {type: integer, format: uint32}
    new: {type: integer, format: uint32}
Identity:
  type: object
  required: [name, start, offset]
  properties:
    name: {type: string}
    start: {$ref: '#/$defs/Hex'}
    offset: {type: integer, format: uint32}
FrameTimes:
  type: object
  required: [frames, sleep]
  properties:
    frames: {type: array, items: {type: number}}
    sleep: {type: array, items: {type: number}}
ReplayData:
  type: object
  properties:
    file_path: {type: string}
    event_count: {type: integer, format: uint32}
    t0_s: {type: number}
    estimated_end_s: {type: number}
    session_note: {type: string}
    stop: {$ref: '#/$defs/Stop'}
Scalar:
  anyOf:
    - {type: string}
    - {type: number}
    - {type: boolean}
Section:
  description: Deeper nesting is given as JSON text.
  anyOf:
    - {$ref: '#/$defs/Scalar'}
    - {type: array, items: {$ref: '#/$defs/Scalar'}}
    - {type: object, additionalProperties: {anyOf: [{$ref: '#/$defs/Scalar'}, {type: array, items: {$ref: '#/$defs/Scalar'}},
          {type: object, additionalProperties: {$ref: '#/$defs/Scalar'}}]}}
RoutineCall:
  type: object
  properties:
    arguments: {type: array, maxItems: 8, items: {$ref: '#/$defs/CallArgument'}, description: each a value or a new buffer}
    expect: {type: string, maxLength: 512, description: 'the disc file that a buffer should then hold; default: the repacked one'}
    set: {type: string, maxLength: 256, description: the sets of patches for repacked}
Returned:
  type: object
  required: [v0, v1, instructions, buffers]
  properties:
    v0: {$ref: '#/$defs/Hex'}
    v1: {$ref: '#/$defs/Hex'}
    instructions: {type: integer, format: uint64}
    buffers: {type: array, items: {$ref: '#/$defs/CallBuffer'}, description: Those that the routine changed.}
    matches: {type: boolean, description: Whether one of them begins with the expected file.}
    note: {type: string}
CallArgument:
  type: object
  properties:
    value: {type: string, maxLength: 256, description: a number or an address}
    size: {type: integer, format: uint32, minimum: 1, maximum: 33554432, description: a buffer of zeros}
    hex: {type: string, maxLength: 65536, description: a buffer of these bytes}
    file: {type: string, maxLength: 512, description: 'a buffer with a disc file; PATH/.packed is a member as stored'}
    repacked: {type: string, maxLength: 512, description: a buffer with a compressed file as a build would pack it}
    size_of: {type: integer, format: uint32, maximum: 7, description: 'the size of that argument''s buffer, from 0'}
    offset: {type: integer, format: int32, description: added to it}
CallBuffer:
  type: object
  required: [argument, size, hex, file_path]
  properties:
    argument: {type: integer, format: uint32}
    size: {type: integer, format: uint32, description: Up to the last byte that changed.}
    hex: {type: string, description: Its start.}
    file_path: {type: string}
Reference:
  type: object
  required: [from, to, kind]
  properties:
    from: {$ref: '#/$defs/Hex'}
    to: {$ref: '#/$defs/Hex'}
    kind: {type: string, enum: [call, branch, pointer, stack, offset, lui_pair, manual]}
    symbol: {type: string}
    instruction: {type: string}
    lui: {$ref: '#/$defs/Hex'}
    shared: {type: boolean, description: The lui also serves other addresses.}
Block:
  type: object
  required: [start, end, successors]
  properties:
    start: {$ref: '#/$defs/Hex'}
    end: {$ref: '#/$defs/Hex'}
    successors: {type: array, items: {$ref: '#/$defs/Hex'}}
Callee:
  type: object
  required: [from, name]
  properties:
    from: {$ref: '#/$defs/Hex'}
    to: {$ref: '#/$defs/Hex'}
    name: {type: string}
JumpTable:
  type: object
  required: [jump, table, targets]
  properties:
    jump: {$ref: '#/$defs/Hex'}
    table: {$ref: '#/$defs/Hex'}
    targets: {type: array, items: {$ref: '#/$defs/Hex'}}
SymbolEntry:
  type: object
  required: [place]
  properties:
    place: {type: string}
    address: {$ref: '#/$defs/Hex'}
    name: {type: string}
    comment: {type: string}
    refers_to: {type: string}
CheckpointEntry:
  type: object
  required: [name, game_id, frame, saved_at, ram_sha256]
  properties:
    name: {type: string}
    game_id: {type: string}
    frame: {type: integer, format: uint64}
    saved_at: {type: string}
    ram_sha256: {type: string}
Event:
  type: object
  required: [sequence, kind, frame, usec, text]
  properties:
    sequence: {type: integer, format: uint64}
    kind: {$ref: '#/$defs/EventKind'}
    frame: {type: integer, format: uint64}
    usec: {type: integer, format: uint64}
    text: {type: string}
HotFunction:
  type: object
  required: [name, address, samples, percent]
  properties:
    name: {type: string}
    address: {$ref: '#/$defs/Hex'}
    samples: {type: integer, format: uint32}
    percent: {type: number}
FrameSummary:
  type: object
  required: [frames, mean_busy_us, median_busy_us, max_busy_us, overruns, host_ms]
  properties:
    frames: {type: integer, format: uint32}
    mean_busy_us: {type: integer, format: uint64}
    median_busy_us: {type: integer, format: uint64}
    max_busy_us: {type: integer, format: uint64}
    overruns: {type: integer, format: uint32, description: Frames in which the game never waited.}
    host_ms: {type: number}
