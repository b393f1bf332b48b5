description: >-
  Keeps the instructions around each breakpoint, watch or pause. With before_instructions the game is much slower, and
  with after_instructions it stops that much later.
prefixed: false
toolset: analysis
effect: control
errors: []
examples:
  - {enabled: true, before_instructions: 20}
input:
  type: object
  required: [enabled]
  properties:
    enabled: {type: boolean}
    before_instructions: {type: integer, format: uint32, minimum: 0, maximum: 4096, default: 0}
    after_instructions: {type: integer, format: uint32, minimum: 0, maximum: 4096, default: 0}
    registers: {type: array, items: {type: string, enum: [ax, bx, cx, dx, si, di, bp, sp, cs, ip, flags]}, maxItems: 11}
    include_disassembly: {type: boolean, default: true}
    max_trace_bytes: {type: integer, format: uint32, minimum: 65536, maximum: 4194304, default: 65536}
    session_id: {type: string}
output:
  type: object
  required: [enabled, configuration]
  properties:
    enabled: {type: boolean}
    configuration: {$ref: '#/$defs/TraceConfiguration'}
