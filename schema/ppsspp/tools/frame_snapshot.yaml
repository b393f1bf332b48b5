description: PC, registers and probes, all from one instant.
toolset: analysis
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties:
    probes: {type: string, description: comma-separated names}
    want_registers: {type: boolean, default: true}
    session_id: {type: string}
output:
  type: object
  required: [was_stepping, resumed, pc, trust_level, registers, probes, frame]
  properties:
    was_stepping: {type: boolean}
    resumed: {type: boolean}
    pc: {$ref: '#/$defs/Hex'}
    trust_level: {$ref: '#/$defs/TrustLevel'}
    registers: {anyOf: [{type: object, additionalProperties: {type: string}}, {type: 'null'}]}
    probes: {anyOf: [{$ref: '#/$defs/StateObserverOutput'}, {type: 'null'}]}
    frame: {type: integer, format: uint64}
