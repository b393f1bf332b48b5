description: Writes to one of the VGA's ports.
prefixed: false
toolset: graphics
effect: write
errors: [PORT_NOT_WRITABLE]
examples:
  - {port: 3CE, value: '04'}
input:
  type: object
  required: [port, value]
  properties:
    port: {type: string, maxLength: 18, x-integer-as-hex: true, description: hex}
    value: {type: string, maxLength: 18, x-integer-as-hex: true, description: hex}
    width: {type: integer, format: uint32, minimum: 1, maximum: 4, default: 1, description: in bytes}
    session_id: {type: string}
output:
  type: object
  required: [port, value, width]
  properties:
    port: {type: string}
    value: {type: string}
    width: {type: integer, format: uint32}
