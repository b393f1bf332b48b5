description: >-
  Who reads or writes this memory? Runs the game, groups the accesses by instruction, and cleans up. With want_backtrace
  on a string, this finds the text renderer. To catch what a press does, hold_buttons first.
toolset: core
effect: run
errors: [BREAKPOINT_ERROR]
examples:
  - {address: '0x0880530C', size: 16, max_hits: 20, frames: 2, want_backtrace: true}
input:
  type: object
  required: [address]
  properties:
    address: {$ref: '#/$defs/Address'}
    access: {type: string, enum: [read, write, read_write], default: read}
    size: {type: integer, format: uint32, minimum: 1, maximum: 67108864, default: 4}
    max_hits: {type: integer, format: uint32, minimum: 1, maximum: 10000, default: 1}
    frames: {type: integer, format: uint32, minimum: 1, maximum: 216000, description: stop after this many}
    timeout_s: {type: number, minimum: 0, maximum: 3600, default: 30.0}
    want_registers: {type: boolean, default: false}
    want_backtrace: {type: boolean, default: false}
    session_id: {type: string}
output:
  type: object
  required: [hit, already_paused, address, access, timeout_s, hits, bp_removed, resumed, note, truncated]
  properties:
    hit: {type: boolean}
    already_paused: {type: boolean}
    address: {$ref: '#/$defs/Hex'}
    access: {x-echo: access}
    timeout_s: {type: number}
    hits: {type: array, items: {$ref: '#/$defs/AccessHit'}}
    bp_removed: {type: boolean}
    resumed: {type: boolean}
    note: {anyOf: [{type: string}, {type: 'null'}]}
    truncated: {type: boolean}
    stop: {$ref: '#/$defs/Stop'}
