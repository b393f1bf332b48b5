description: Runs a few frames and saves one frame's GE commands as a .ppdmp file that PPSSPP opens.
toolset: graphics
effect: run
errors: [CAPTURE_EMPTY]
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string}
output:
  type: object
  required: [size_bytes, file_path, text, frame]
  properties:
    size_bytes: {type: integer, format: uint32}
    file_path: {type: string}
    text: {type: string}
    frame: {type: integer, format: uint64}
