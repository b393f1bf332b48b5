description: 'Always refused: a stock DOSBox-X cannot capture its scaled window. Use capture_frame.'
prefixed: false
toolset: graphics
effect: read
errors: [COMPOSITE_UNSUPPORTED_BACKEND]
examples:
  - {}
input:
  type: object
  properties:
    format: {type: string, maxLength: 16}
    crop: {type: string, maxLength: 32}
    rect: {type: object, x-open: true}
    game_rect: {type: object, x-open: true}
    max_width: {type: integer, format: uint32, minimum: 1, maximum: 65535}
    max_height: {type: integer, format: uint32, minimum: 1, maximum: 65535}
    include_source: {type: boolean}
    session_id: {type: string}
output: {$ref: '#/$defs/Frame'}
