description: Bytes of memory, of a running game too. More than 64 KB goes to a file.
prefixed: false
toolset: core
effect: read
errors: []
examples:
  - {address: '1234:0100', length: 16}
input:
  type: object
  required: [address, length]
  properties:
    address: {$ref: '#/$defs/Address'}
    length: {type: integer, format: uint32, minimum: 1, maximum: 16777216}
    encoding: {type: string, maxLength: 256, description: 'also give them as text, such as cp437 or big5'}
    file: {type: string, maxLength: 512, description: one of the game's files; address is then an offset}
    session_id: {type: string}
output:
  type: object
  required: [address, length, bytes]
  properties:
    address: {type: string}
    length: {type: integer, format: uint32}
    bytes: {type: array, items: {type: string}}
    text: {type: string}
    file_path: {type: string}
