description: Whether an earlier key or click was sent, and whether the game took the key.
prefixed: false
toolset: input
effect: read
errors: [INPUT_RECEIPT_EXPIRED]
examples:
  - {input_sequence: 1}
input:
  type: object
  required: [input_sequence]
  properties:
    input_sequence: {type: integer, format: uint32}
    session_id: {type: string}
output:
  type: object
  required: [queued, dispatched, dispatched_at_emulated_ms, input_sequence, guest_observed, device, guest_observation]
  properties:
    queued: {type: boolean}
    dispatched: {type: boolean, description: False while it waits behind other input for the game to run.}
    dispatched_at_emulated_ms: {anyOf: [{type: integer, format: uint32}, {type: 'null'}]}
    input_sequence: {type: integer, format: uint32}
    guest_observed: {type: string, enum: [observed, pending, not_supported]}
    device: {type: string, enum: [keyboard, mouse]}
    guest_observation: {$ref: '#/$defs/Observation'}
