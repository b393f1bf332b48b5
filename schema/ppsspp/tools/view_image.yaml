description: >-
  Shows RAM or a disc file as a picture. With tiles, shows that many width x height glyphs in a grid of 16 columns.
toolset: graphics
effect: read
errors: []
examples:
  - {address: '0x08805B70', format: index4, width: 256, height: 128}
input:
  type: object
  required: [address, format, width, height]
  properties:
    address: {$ref: '#/$defs/Address'}
    format: {type: string, enum: [index1, index2, index4, index8, index16, index32, '565', '5551', '4444', '888', '8888',
        dxt1, dxt3, dxt5]}
    width: {type: integer, format: uint32, minimum: 1, maximum: 2048}
    height: {type: integer, format: uint32, minimum: 1, maximum: 2048}
    stride: {type: integer, format: uint32, minimum: 1, maximum: 4096}
    tiles: {type: integer, format: uint32, minimum: 1, maximum: 4096}
    swizzled: {type: boolean, default: false}
    high_bit_first: {type: boolean, default: false}
    flipped: {type: boolean, default: false, description: the last row comes first}
    ignore_alpha: {type: boolean, description: 'default: if it is 0 all over'}
    palette: {$ref: '#/$defs/Address', description: 'default: greys'}
    palette_format: {type: string, enum: ['565', '5551', '4444', '8888'], default: '8888'}
    zoom: {type: integer, format: uint32, minimum: 1, maximum: 16, default: 1}
    file: {type: string, maxLength: 512, description: a disc file; addresses are then offsets}
    session_id: {type: string}
output:
  type: object
  required: [file_path, width, height, bytes_read, truncated]
  properties:
    file_path: {type: string}
    width: {type: integer, format: uint32}
    height: {type: integer, format: uint32}
    bytes_read: {type: integer, format: uint32}
    truncated: {type: boolean}
