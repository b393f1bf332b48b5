description: >-
  Evaluates an expression of registers, symbols, [address] or [address,size] reads and C operators. Bare numbers are hex.
  Also does arithmetic for you.
toolset: core
effect: read
errors: []
examples:
  - {expression: '[sp+0x10] + 4'}
input:
  type: object
  required: [expression]
  properties:
    expression: {type: string, maxLength: 1000}
    session_id: {type: string}
output:
  type: object
  required: [expression, value, hex, text]
  properties:
    expression: {type: string}
    value: {type: integer, format: uint32}
    hex: {$ref: '#/$defs/Hex'}
    text: {type: string}
