Reason:
  type: string
  enum: [entry, pause, step, frames, condition, breakpoint, watch, interrupt, protected_mode, exit]
FileOperation:
  type: string
  enum: [open, close, read, write, seek]
XrefKind:
  type: string
  enum: [call, jump, data, other]
Space:
  type: string
  enum: [guest_pixels, normalized]
Status:
  type: object
  required: [stopped, running, frame]
  properties:
    stopped: {type: boolean}
    running: {type: boolean}
    reason: {$ref: '#/$defs/Reason'}
    location: {$ref: '#/$defs/Location'}
    instruction: {$ref: '#/$defs/CurrentCode'}
    registers: {type: object, additionalProperties: {type: string}}
    segments: {type: object, additionalProperties: {type: string}}
    flags: {type: object, additionalProperties: {type: string}}
    symbol: {type: string}
    caller: {type: string, description: 'Where the game called the BIOS or DOS, if the CPU is inside that.'}
    call: {type: string, description: 'The interrupt that is about to be raised, in words.'}
    breakpoint_id: {type: integer, format: uint32}
    change: {$ref: '#/$defs/Change'}
    exit_code: {type: integer, format: uint32}
    protected_mode: {type: boolean, description: 'The registers are left out, since they would be the extender''s.'}
    frame: {type: integer, format: uint32}
Location:
  type: object
  required: [cs, eip]
  properties:
    cs: {type: string}
    eip: {type: string}
CurrentCode:
  type: object
  required: [bytes, text]
  properties:
    bytes: {type: string}
    text: {type: string}
Change:
  type: object
  required: [address, old, new, writer]
  properties:
    address: {type: string}
    old: {type: string}
    new: {type: string}
    writer: {type: string, description: 'The instruction that wrote, or as much as is known of it.'}
Code:
  type: object
  required: [address, bytes, instruction]
  properties:
    address: {type: string}
    bytes: {type: string}
    instruction: {type: string}
    label: {type: string}
    comment: {type: string}
    target: {type: string, description: The name of what it jumps to.}
Breakpoint:
  type: object
  required: [id, address, type, enabled]
  properties:
    id: {type: integer, format: uint32}
    address: {type: string}
    type: {type: string, enum: [code, memory, protected_memory, interrupt]}
    enabled: {type: boolean}
    length: {type: integer, format: uint32}
    condition: {type: string}
Input:
  type: object
  required: [queued, dispatched, dispatched_at_emulated_ms, input_sequence, guest_observed]
  properties:
    pressed: {type: boolean}
    tapped: {type: boolean}
    moved: {type: boolean}
    clicked: {type: boolean}
    guest_x: {type: integer, format: uint32}
    guest_y: {type: integer, format: uint32}
    coordinate_space: {type: string}
    clamped: {type: boolean}
    queued: {type: boolean}
    dispatched: {type: boolean, description: False while it waits behind other input for the game to run.}
    dispatched_at_emulated_ms: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
    input_sequence: {type: integer, format: uint32}
    guest_observed: {type: string, enum: [observed, pending, not_supported]}
Observation:
  type: object
  required: [kind, observed_at_emulated_ms]
  properties:
    kind: {anyOf: [{type: string}, {type: 'null'}]}
    observed_at_emulated_ms: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
MouseState:
  type: object
  required: [captured, autolock, mode, guest_width, guest_height, last_guest_x, last_guest_y]
  properties:
    captured: {type: boolean}
    autolock: {type: boolean}
    mode: {type: string, enum: [absolute, relative, unavailable]}
    guest_width: {type: integer, format: uint32}
    guest_height: {type: integer, format: uint32}
    last_guest_x: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
    last_guest_y: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
Frame:
  type: object
  required: [frame_id, width, height, captured_at_emulated_ms]
  properties:
    frame_id: {type: integer, format: uint32}
    width: {type: integer, format: uint32}
    height: {type: integer, format: uint32}
    captured_at_emulated_ms: {type: integer, format: uint32}
    pixel_format: {type: string}
    file_path: {type: string}
    rgba_base64: {type: string}
    text: {type: string, description: 'For format text, whose width and height count characters.'}
    cursor: {type: array, items: {type: integer, format: uint32}, description: Its column and row.}
Gap:
  type: object
  required: [address, length]
  properties:
    address: {type: string}
    length: {type: integer, format: uint32}
Candidate:
  type: object
  required: [address, value]
  properties:
    address: {type: string}
    value: {type: integer, format: uint32}
StackFrame:
  type: object
  required: [bp, return_address]
  properties:
    bp: {type: string}
    return_address: {type: string}
    symbol: {type: string}
Block:
  type: object
  required: [instructions, successors, unresolved_transfer]
  properties:
    instructions: {type: array, items: {$ref: '#/$defs/Code'}}
    successors: {type: array, items: {type: string}}
    unresolved_transfer: {anyOf: [{type: string}, {type: 'null'}]}
PlaneRequest:
  type: object
  required: [plane, offset, length]
  properties:
    plane: {type: integer, format: uint32, minimum: 0, maximum: 3}
    offset: {type: string, maxLength: 18, x-integer-as-hex: true}
    length: {type: integer, format: uint32, minimum: 1, maximum: 65536}
PlaneRegion:
  type: object
  required: [plane, offset, requested_length, returned_length, bytes_base64]
  properties:
    plane: {type: integer, format: uint32}
    offset: {type: string}
    requested_length: {type: integer, format: uint32}
    returned_length: {type: integer, format: uint32}
    bytes_base64: {type: string}
Trigger:
  type: object
  required: [kind, breakpoint_id, location, emulated_ms]
  properties:
    kind: {type: string, enum: [code_breakpoint, memory_breakpoint, manual_pause]}
    breakpoint_id: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
    location: {type: string}
    emulated_ms: {type: integer, format: uint32}
TraceSummary:
  type: object
  required: [trace_id, trigger, before_count, after_count, complete_after]
  properties:
    trace_id: {type: integer, format: uint32}
    trigger: {$ref: '#/$defs/Trigger'}
    before_count: {type: integer, format: uint32}
    after_count: {type: integer, format: uint32}
    complete_after: {type: boolean}
TracedInstruction:
  type: object
  required: [ordinal, location, bytes_hex, disassembly, registers]
  properties:
    ordinal: {type: integer, format: uint32}
    location: {type: string}
    bytes_hex: {type: string}
    disassembly: {anyOf: [{type: string}, {type: 'null'}]}
    registers: {type: object, additionalProperties: {type: string}}
TraceConfiguration:
  type: object
  required: [before_instructions, after_instructions, registers, include_disassembly, max_trace_bytes]
  properties:
    before_instructions: {type: integer, format: uint32}
    after_instructions: {type: integer, format: uint32}
    registers: {type: array, items: {type: string}}
    include_disassembly: {type: boolean}
    max_trace_bytes: {type: integer, format: uint32}
FileEvent:
  type: object
  required: [event_id, emulated_ms, operation, phase, cs_ip, process, handle, path_dos, path_host, file_offset_before, requested_bytes, transferred_bytes, buffer, result]
  properties:
    event_id: {type: integer, format: uint32}
    emulated_ms: {type: integer, format: uint32}
    operation: {$ref: '#/$defs/FileOperation'}
    phase: {type: string}
    cs_ip: {anyOf: [{type: string}, {type: 'null'}]}
    process: {$ref: '#/$defs/Process'}
    handle: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
    path_dos: {anyOf: [{type: string}, {type: 'null'}]}
    path_host: {anyOf: [{type: string}, {type: 'null'}]}
    file_offset_before: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
    requested_bytes: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
    transferred_bytes: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
    buffer: {anyOf: [{$ref: '#/$defs/Buffer'}, {type: 'null'}]}
    result: {$ref: '#/$defs/DosResult'}
Process:
  type: object
  required: [psp_segment]
  properties:
    psp_segment: {type: integer, format: uint32}
Buffer:
  type: object
  required: [segment, offset, linear]
  properties:
    segment: {type: integer, format: uint32}
    offset: {type: integer, format: uint32}
    linear: {type: integer, format: uint32}
DosResult:
  type: object
  required: [carry, ax, dos_error]
  properties:
    carry: {type: boolean}
    ax: {type: integer, format: uint32}
    dos_error: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
Origin:
  type: object
  required: [file, offset, is_current]
  properties:
    file: {type: string}
    offset: {$ref: '#/$defs/Hex'}
    is_current: {type: boolean, description: Whether memory still has the file's bytes there.}
Symbol:
  type: object
  required: [address, name]
  properties:
    address: {type: string}
    name: {anyOf: [{type: string}, {type: 'null'}]}
Comment:
  type: object
  required: [address, text]
  properties:
    address: {type: string}
    text: {anyOf: [{type: string}, {type: 'null'}]}
Xref:
  type: object
  required: [from, to, kind]
  properties:
    from: {type: string}
    to: {type: string}
    kind: {$ref: '#/$defs/XrefKind'}
SessionEntry:
  type: object
  required: [session_id, game, state]
  properties:
    session_id: {type: string}
    game: {type: string}
    state: {type: string, enum: [opened, stopped, running, exited, ended]}
BatchResult:
  type: object
  required: [index, type, status, error, data]
  properties:
    index: {type: integer, format: uint32}
    type: {type: string}
    status: {type: string, enum: [skipped, success, failure]}
    error: {type: string}
    data: {anyOf: [{type: object, x-open: true}, {type: 'null'}]}
BatchItem:
  type: object
  required: [type]
  additionalProperties: false
  x-needs: {key: [key], text: [text], wait: [frames], until: [frames, expression|text], click: [x, y]}
  properties:
    type: {type: string, enum: [key, text, wait, until, click, screenshot, screen_text]}
    key: {type: string, maxLength: 32}
    text: {type: string, maxLength: 4096}
    frames: {type: integer, format: uint32, minimum: 0, maximum: 252000}
    expression: {type: string, maxLength: 1000}
    x: {type: number}
    y: {type: number}
    button: {type: integer, format: uint32, minimum: 0, maximum: 2}
JobResult:
  anyOf: [{$ref: '#/$defs/BatchStepOutput'}, {$ref: '#/$defs/PatchesOutput'}]
