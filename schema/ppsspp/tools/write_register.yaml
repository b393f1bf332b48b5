description: Writes a register and reads it back.
toolset: core
effect: write
errors: [VERIFY_MISMATCH]
examples:
  - {name: v0, value: '0x1'}
input:
  type: object
  required: [name, value]
  properties:
    name: {type: string, maxLength: 16}
    value: {type: string, maxLength: 256, description: 'a number, float or symbol'}
    session_id: {type: string}
output:
  type: object
  required: [name, value, text]
  properties:
    name: {type: string}
    value: {$ref: '#/$defs/Hex'}
    text: {type: string}
