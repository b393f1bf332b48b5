description: Presses a key and holds it.
prefixed: false
toolset: input
effect: control
errors: []
examples:
  - {key: up}
input:
  type: object
  required: [key]
  properties:
    key: {type: string, maxLength: 32, description: 'such as a, 1, f1, enter, esc, space, up, kp5 or leftshift'}
    session_id: {type: string}
output: {$ref: '#/$defs/Input'}
