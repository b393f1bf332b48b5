description: Waits until the CPU stops, at most 40 s; hit=false means no breakpoint did. Other calls work meanwhile.
toolset: core
effect: run
errors: []
examples:
  - {resume: true, timeout_s: 5}
input:
  type: object
  properties:
    timeout_s: {type: number, minimum: 0, maximum: 3600, default: 30.0}
    resume: {type: boolean, default: false, description: first resume a paused game}
    session_id: {type: string}
output:
  type: object
  required: [hit, already_paused, timeout_s, pc, reason, related_address, ticks]
  properties:
    hit: {type: boolean}
    already_paused: {type: boolean}
    timeout_s: {type: number}
    pc: {anyOf: [{$ref: '#/$defs/Hex'}, {type: 'null'}]}
    reason: {anyOf: [{$ref: '#/$defs/StopReason'}, {type: 'null'}]}
    related_address: {anyOf: [{$ref: '#/$defs/Hex'}, {type: 'null'}]}
    ticks: {anyOf: [{type: integer, format: uint64}, {type: 'null'}]}
    symbol: {type: string}
    instruction: {type: string}
    note: {type: string}
