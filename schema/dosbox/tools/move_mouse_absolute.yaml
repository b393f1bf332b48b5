description: Puts the mouse at a point of the screen.
prefixed: false
toolset: input
effect: control
errors: [ABSOLUTE_MOUSE_UNAVAILABLE]
examples:
  - {x: 160, y: 100}
input:
  type: object
  required: [x, y]
  properties:
    x: {type: number}
    y: {type: number}
    coordinate_space: {$ref: '#/$defs/Space', description: 'default guest_pixels, those of capture_frame'}
    clamp: {type: boolean, default: false}
    session_id: {type: string}
output: {$ref: '#/$defs/Input'}
