description: Writes bytes to memory, or with file to one of the game's files in the next build.
prefixed: false
toolset: core
effect: write
errors: []
examples:
  - {address: '1234:0100', data: [B8, '34', '12']}
input:
  type: object
  required: [address, data]
  properties:
    address: {$ref: '#/$defs/Address'}
    data: {type: array, items: {type: string, maxLength: 18, x-integer-as-hex: true}, maxItems: 65536, description: 'numbers, or strings of two hex digits'}
    file: {type: string, maxLength: 512, description: address is then an offset}
    set: {type: string, maxLength: 64, description: 'with file; see dosbox_patches'}
    force: {type: boolean, default: false, description: add to the file's end}
    session_id: {type: string}
output:
  type: object
  required: [address, length]
  properties:
    address: {type: string}
    length: {type: integer, format: uint32}
