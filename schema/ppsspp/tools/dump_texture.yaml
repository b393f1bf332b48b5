description: 'Runs a few frames, lists the textures drawn and shows one (default: the last).'
toolset: graphics
effect: run
errors: [CAPTURE_EMPTY]
examples:
  - {index: 0}
input:
  type: object
  properties:
    index: {type: integer, format: uint32, description: from the list}
    level: {type: integer, format: uint32, minimum: 0, maximum: 7, default: 0}
    session_id: {type: string}
output:
  type: object
  required: [level, size_bytes, file_path, format, index, textures, truncated, frame]
  properties:
    level: {type: integer, format: uint32}
    size_bytes: {type: integer, format: uint32}
    file_path: {type: string}
    format: {$ref: '#/$defs/PictureFormat'}
    index: {type: integer, format: uint32}
    textures: {type: array, items: {$ref: '#/$defs/Texture'}}
    truncated: {type: boolean}
    frame: {type: integer, format: uint64}
