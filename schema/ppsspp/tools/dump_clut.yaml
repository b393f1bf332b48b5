description: 'Runs a few frames and shows a texture''s palette (default: the last).'
toolset: graphics
effect: run
errors: [CAPTURE_EMPTY]
examples:
  - {}
input:
  type: object
  properties:
    index: {type: integer, format: uint32, description: from dump_texture}
    session_id: {type: string}
output:
  type: object
  required: [file_path, size_bytes, format, address, colours, frame]
  properties:
    file_path: {type: string}
    size_bytes: {type: integer, format: uint32}
    format: {$ref: '#/$defs/PictureFormat'}
    address: {$ref: '#/$defs/Hex'}
    colours: {type: string, description: RRGGBBAA for each entry.}
    frame: {type: integer, format: uint64}
