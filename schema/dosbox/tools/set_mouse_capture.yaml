description: Notes whether the mouse counts as captured. The mouse tools work either way.
prefixed: false
toolset: input
effect: control
errors: []
examples:
  - {captured: true}
input:
  type: object
  required: [captured]
  properties:
    captured: {type: boolean}
    session_id: {type: string}
output: {$ref: '#/$defs/MouseState'}
