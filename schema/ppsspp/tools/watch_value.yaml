description: Runs the game and lists how a value changes.
toolset: analysis
effect: run
errors: []
examples:
  - {address: '0x0880571C', interval_frames: 1, duration_frames: 5}
input:
  type: object
  required: [address]
  properties:
    address: {$ref: '#/$defs/Address'}
    mode: {type: string, enum: [u8, u16, u32], default: u32}
    interval_frames: {type: integer, format: uint32, minimum: 1, maximum: 18000, default: 60}
    duration_frames: {type: integer, format: uint32, minimum: 1, maximum: 18000, default: 600}
    session_id: {type: string}
output:
  type: object
  required: [address, size, mode, samples, first_value, last_value, changes, change_count, truncated]
  properties:
    address: {$ref: '#/$defs/Hex'}
    size: {type: integer, format: uint32}
    mode: {x-echo: mode}
    samples: {type: integer, format: uint32}
    first_value: {type: integer, format: uint32}
    last_value: {type: integer, format: uint32}
    changes: {type: array, items: {$ref: '#/$defs/ValueChange'}}
    change_count: {type: integer, format: uint32}
    truncated: {type: boolean}
    stop: {$ref: '#/$defs/Stop'}
