description: Named memory probes, seeded from addresses.yaml. observe reads them; samples lie one frame apart.
toolset: analysis
effect: read
effect_by_action: {register: control, clear: control}
errors: []
examples:
  - {action: register, name: coins, address: '0x088056F0'}
input:
  type: object
  required: [action]
  x-needs: {register: [name, address]}
  properties:
    action: {type: string, enum: [register, list, observe, clear]}
    name: {type: string, maxLength: 256}
    address: {$ref: '#/$defs/Address'}
    size: {type: integer, format: uint32, minimum: 1, maximum: 4, default: 4}
    description: {type: string, maxLength: 1000}
    names: {type: string, description: comma-separated; default all}
    samples: {type: integer, format: uint32, minimum: 1, maximum: 600, default: 1}
    session_id: {type: string}
output:
  type: object
  required: [action, registered, probes, observations, count, success_count, failure_count]
  properties:
    action: {x-echo: action}
    registered: {anyOf: [{$ref: '#/$defs/Probe'}, {type: 'null'}]}
    probes: {type: array, items: {$ref: '#/$defs/Probe'}}
    observations: {type: array, items: {$ref: '#/$defs/Observation'}}
    count: {type: integer, format: uint32}
    success_count: {type: integer, format: uint32}
    failure_count: {type: integer, format: uint32}
    stop: {$ref: '#/$defs/Stop', description: Present if something ended the run early.}
