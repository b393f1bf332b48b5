description: The picture on screen now, as an image and a PNG file. Does not advance a paused game.
toolset: core
effect: read
errors: [CAPTURE_EMPTY, HARDWARE_RENDERER]
examples:
  - {}
input:
  type: object
  properties:
    source: {type: string, enum: [render, output]}
    mode: {type: string, enum: [auto, wm_command, printwindow, vram], description: every source and mode gives the displayed
        frame}
    session_id: {type: string}
output:
  type: object
  required: [mode, source, size_bytes, width, height, file_path, format, empty, frame]
  properties:
    mode: {type: string, enum: [vram]}
    source: {type: string, enum: [render]}
    size_bytes: {type: integer, format: uint32}
    width: {type: integer, format: uint32}
    height: {type: integer, format: uint32}
    file_path: {type: string}
    format: {$ref: '#/$defs/PictureFormat'}
    empty: {type: boolean, description: The picture is one colour.}
    frame: {type: integer, format: uint64}
