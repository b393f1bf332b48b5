description: Writes a number or bytes and reads them back. Code, kernel memory and bytes past a file's end need force.
toolset: core
effect: write
errors: [PROTECTED_ADDRESS, VERIFY_MISMATCH]
examples:
  - {address: '0x088056F0', data: '99'}
input:
  type: object
  required: [address]
  x-needs: {'*': [data|value|source]}
  properties:
    address: {$ref: '#/$defs/Address'}
    data: {type: string, maxLength: 2097152, description: 'a number, or bytes'}
    value: {type: string, maxLength: 2097152, description: same as data}
    source: {type: string, maxLength: 4096, description: a local file with the bytes}
    file: {type: string, maxLength: 512, description: patch this disc file for patches build; address is an offset}
    set: {type: string, maxLength: 64, description: 'such as en or cheats; see patches'}
    format: {type: string, enum: [u8, u16, u32, bytes, hex, base64], default: u32, description: 'bytes: hex if it can be, else base64'}
    force: {type: boolean, default: false}
    session_id: {type: string}
output:
  type: object
  required: [address, format, bytes_written, value, text]
  properties:
    address: {$ref: '#/$defs/Hex'}
    format: {x-echo: format}
    bytes_written: {type: integer, format: uint32}
    value: {anyOf: [{$ref: '#/$defs/Hex'}, {type: 'null'}]}
    text: {type: string}
