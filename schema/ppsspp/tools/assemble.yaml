description: >-
  Assembles MIPS code (lines split by newline or ;, labels allowed) into memory: all of it or nothing. Overwriting loaded
  code needs force.
toolset: core
effect: write
errors: [PROTECTED_ADDRESS, VERIFY_MISMATCH]
examples:
  - {address: '0x09000000', code: 'li v0, 1; jr ra; nop'}
input:
  type: object
  required: [address, code]
  properties:
    address: {$ref: '#/$defs/Address'}
    code: {type: string, maxLength: 65536}
    force: {type: boolean, default: false}
    session_id: {type: string}
output:
  type: object
  required: [address, code, bytes_written, text]
  properties:
    address: {$ref: '#/$defs/Hex'}
    code: {type: string}
    bytes_written: {type: integer, format: uint32}
    text: {type: string}
