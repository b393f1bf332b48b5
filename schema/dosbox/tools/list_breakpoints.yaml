description: All breakpoints and watches.
prefixed: false
toolset: core
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string}
output:
  type: object
  required: [result]
  properties:
    result: {type: array, items: {$ref: '#/$defs/Breakpoint'}}
