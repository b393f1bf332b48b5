description: The screen's size for clicks, and where the mouse was last put.
prefixed: false
toolset: input
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string}
output: {$ref: '#/$defs/MouseState'}
