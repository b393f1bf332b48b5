description: >-
  Assembles MIPS code (lines split by newline or ;, labels allowed) into memory: all of it or nothing. Overwriting loaded
  code needs force. source is instead a project file that every build assembles into the program; it uses `.org ADDRESS`,
  and `.org end` for new code.
toolset: core
effect: write
errors: [PROTECTED_ADDRESS, VERIFY_MISMATCH]
examples:
  - {address: '0x09000000', code: 'li v0, 1; jr ra; nop'}
input:
  type: object
  x-needs: {'*': [address|source, code|source]}
  properties:
    address: {$ref: '#/$defs/Address'}
    code: {type: string, maxLength: 65536}
    source: {type: string, maxLength: 4096}
    set: {type: string, maxLength: 64, description: 'such as en or cheats; see patches'}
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
