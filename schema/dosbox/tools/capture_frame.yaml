description: The screen of a running or stopped game, as a picture or, in a text mode, as text.
prefixed: false
toolset: core
effect: read
errors: [FRAME_TOO_LARGE, CAPTURE_EMPTY]
examples:
  - {}
input:
  type: object
  properties:
    format: {type: string, enum: [png, rgba, text], default: png}
    max_width: {type: integer, format: uint32, minimum: 1, maximum: 65535}
    max_height: {type: integer, format: uint32, minimum: 1, maximum: 65535}
    encoding: {type: string, maxLength: 256, description: 'of text, default cp437'}
    session_id: {type: string}
output: {$ref: '#/$defs/Frame'}
